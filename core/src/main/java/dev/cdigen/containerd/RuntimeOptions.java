package dev.cdigen.containerd;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.containerd.Keys;
import dev.cdigen.internal.containerd.RuntimeRequest;
import dev.cdigen.internal.option.Key;
import dev.cdigen.internal.option.OptionValues;
import dev.cdigen.internal.text.Quoted;
import dev.cdigen.kubernetes.RuntimeClass;
import java.util.List;

/** What to give containerd. Immutable; paths are paths on the host. {@link #withCdiOnly}, {@link #withPlainRunc} and {@link #withInjectedDevices} exclude each other: {@link Containerd#configure} refuses two of them. */
public final class RuntimeOptions {
    private final OptionValues values;

    private RuntimeOptions(OptionValues values) {
        this.values = values;
    }

    /** Returns the options that add the runtime {@code nvidia} without selecting it, and turn CDI on where it exists. */
    public static RuntimeOptions defaults() {
        return new RuntimeOptions(OptionValues.NONE);
    }

    /**
     * Names the runtime.
     *
     * @throws CdiException if no RuntimeClass could select that name, or it is {@code runc}
     */
    public RuntimeOptions withRuntimeName(String name) {
        if (RuntimeClass.forHandler(name).handler().equals(Keys.RUNC)) {
            throw Code.OPTION_INVALID.refusal(
                    Option.RUNTIME_NAME,
                    "that would replace runc",
                    "choose another name, and " + Option.SET_AS_DEFAULT.mention());
        }
        return with(Key.RUNTIME_NAME, name);
    }

    /**
     * Names the runtime's program. The default is the one that it already has, or else {@code /usr/bin/nvidia-container-runtime}.
     *
     * @throws CdiException if the path is not absolute
     */
    public RuntimeOptions withRuntimePath(String path) {
        if (path.chars().anyMatch(Character::isISOControl)) {
            throw Code.OPTION_INVALID.refusal(
                    Option.RUNTIME_PATH, Quoted.of(path) + " holds a control character", "type the path again");
        }
        if (!path.startsWith("/")) {
            throw Code.OPTION_INVALID.refusal(
                    Option.RUNTIME_PATH,
                    '"' + path + "\" is not an absolute path",
                    "give the whole path, such as " + RuntimeRequest.DEFAULT_PROGRAM);
        }
        return with(Key.RUNTIME_PATH, path);
    }

    /** Makes it the runtime of every pod that names none. False leaves the default as it is. */
    public RuntimeOptions withSetAsDefault(boolean setAsDefault) {
        return with(Key.SET_AS_DEFAULT, setAsDefault);
    }

    /** Also writes the RuntimeClass that selects the runtime, to this file. */
    public RuntimeOptions withRuntimeClassFile(String path) {
        requireFileName(Option.RUNTIME_CLASS_FILE, path);
        return with(Key.RUNTIME_CLASS_FILE, path);
    }

    /** True insists on CDI, and so is refused for containerd 1.6. False leaves the setting as it is. */
    public RuntimeOptions withCdi(boolean enable) {
        return with(Key.CDI, enable);
    }

    /** Insists on CDI, and adds no runtime. */
    public RuntimeOptions withCdiOnly(boolean cdiOnly) {
        return with(Key.CDI_ONLY, cdiOnly);
    }

    /** Writes the settings to this file, and makes sure that the root imports it. */
    public RuntimeOptions withDropIn(String path) {
        requireFileName(Option.DROP_IN, path);
        return with(Key.DROP_IN, path);
    }

    /** Turns CRI on where the config disables it, which is otherwise refused. */
    public RuntimeOptions withEnableCri(boolean enableCri) {
        return with(Key.ENABLE_CRI, enableCri);
    }

    /**
     * Makes the runtime plain runc under another name, for pods that name it and get their GPU from a device plugin.
     * Nothing of NVIDIA's need be installed.
     */
    public RuntimeOptions withPlainRunc(boolean plainRunc) {
        return with(Key.PLAIN_RUNC, plainRunc);
    }

    /**
     * Makes the runtime runc with a base spec that carries these CDI devices, such as {@code nvidia.com/gpu=all}. Every
     * container of every pod on that runtime then gets them, with no device plugin and on containerd 1.6 too. See
     * {@link Containerd#refresh}.
     */
    public RuntimeOptions withInjectedDevices(List<String> deviceNames) {
        return with(Key.INJECTED_DEVICES, deviceNames.stream().distinct().toList());
    }

    RuntimeRequest toRequest() {
        return RuntimeRequest.of(values);
    }

    private static void requireFileName(Option option, String path) {
        if (path.endsWith("/")) {
            throw Code.OPTION_INVALID.refusal(option, '"' + path + "\" is a directory", "add the file's name");
        }
    }

    private <T> RuntimeOptions with(Key<T> key, T value) {
        return new RuntimeOptions(values.with(key, value));
    }

    /** Returns whether {@code other} sets the same options to the same values. To set a default is to set it. */
    @Override
    public boolean equals(Object other) {
        return other instanceof RuntimeOptions that && values.equals(that.values);
    }

    @Override
    public int hashCode() {
        return values.hashCode();
    }

    /** Returns the options that are set, for people to read. */
    @Override
    public String toString() {
        return "RuntimeOptions" + values;
    }
}
