package dev.cdigen.containerd;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.containerd.Keys;
import dev.cdigen.internal.containerd.RuntimeRequest;
import dev.cdigen.internal.text.Quoted;
import dev.cdigen.kubernetes.RuntimeClass;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** What to give containerd. Immutable; paths are paths on the host. */
public final class RuntimeOptions {
    private final Values values;

    /** Changed only between being copied and being wrapped. */
    private static final class Values {
        String name = Keys.NVIDIA;
        Optional<String> binary = Optional.empty();
        boolean setAsDefault;
        Optional<String> runtimeClassFile = Optional.empty();
        Optional<Boolean> cdi = Optional.empty();
        boolean cdiOnly;
        Optional<String> dropIn = Optional.empty();
        boolean enableCri;
        boolean plainRunc;
        List<String> devices = List.of();
    }

    private RuntimeOptions(Values values) {
        this.values = values;
    }

    /** Returns the options that add the runtime {@code nvidia} without selecting it, and turn CDI on where it exists. */
    public static RuntimeOptions defaults() {
        return new RuntimeOptions(new Values());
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
                    "choose another name, and " + Option.SET_AS_DEFAULT);
        }
        return with(copy -> copy.name = name);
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
        return with(copy -> copy.binary = Optional.of(path));
    }

    /** Makes it the runtime of every pod that names none. False leaves the default as it is. */
    public RuntimeOptions withSetAsDefault(boolean setAsDefault) {
        return with(copy -> copy.setAsDefault = setAsDefault);
    }

    /** Also writes the RuntimeClass that selects the runtime, to this file. */
    public RuntimeOptions withRuntimeClassFile(String path) {
        requireFileName(Option.RUNTIME_CLASS_FILE, path);
        return with(copy -> copy.runtimeClassFile = Optional.of(path));
    }

    /** True insists on CDI, and so is refused for containerd 1.6. False leaves the setting as it is. */
    public RuntimeOptions withCdi(boolean enable) {
        return with(copy -> copy.cdi = Optional.of(enable));
    }

    /** Insists on CDI, and adds no runtime. */
    public RuntimeOptions withCdiOnly(boolean cdiOnly) {
        return with(copy -> copy.cdiOnly = cdiOnly);
    }

    /** Writes the settings to this file, and makes sure that the root imports it. */
    public RuntimeOptions withDropIn(String path) {
        requireFileName(Option.DROP_IN, path);
        return with(copy -> copy.dropIn = Optional.of(path));
    }

    /** Turns CRI on where the config disables it, which is otherwise refused. */
    public RuntimeOptions withEnableCri(boolean enableCri) {
        return with(copy -> copy.enableCri = enableCri);
    }

    /**
     * Makes the runtime plain runc under another name, for pods that name it and get their GPU from a device plugin.
     * Nothing of NVIDIA's need be installed.
     */
    public RuntimeOptions withPlainRunc(boolean plainRunc) {
        return with(copy -> copy.plainRunc = plainRunc);
    }

    /**
     * Makes the runtime runc with a base spec that carries these CDI devices, such as {@code nvidia.com/gpu=all}. Every
     * container of every pod on that runtime then gets them, with no device plugin and on containerd 1.6 too. See
     * {@link Containerd#refresh}.
     */
    public RuntimeOptions withInjectedDevices(List<String> deviceNames) {
        return with(copy -> copy.devices = deviceNames.stream().distinct().toList());
    }

    RuntimeRequest toRequest() {
        return new RuntimeRequest(
                values.name,
                values.binary,
                values.setAsDefault,
                values.runtimeClassFile,
                values.cdi,
                values.cdiOnly,
                values.dropIn,
                values.enableCri,
                values.plainRunc,
                values.devices,
                /* takesOver= */ false);
    }

    private static void requireFileName(Option option, String path) {
        if (path.endsWith("/")) {
            throw Code.OPTION_INVALID.refusal(option, '"' + path + "\" is a directory", "add the file's name");
        }
    }

    private RuntimeOptions with(Consumer<Values> change) {
        Values copy = new Values();
        copy.name = values.name;
        copy.binary = values.binary;
        copy.setAsDefault = values.setAsDefault;
        copy.runtimeClassFile = values.runtimeClassFile;
        copy.cdi = values.cdi;
        copy.cdiOnly = values.cdiOnly;
        copy.dropIn = values.dropIn;
        copy.enableCri = values.enableCri;
        copy.plainRunc = values.plainRunc;
        copy.devices = values.devices;

        change.accept(copy);
        return new RuntimeOptions(copy);
    }
}
