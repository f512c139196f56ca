package dev.cdigen.internal.engine;

import dev.cdigen.engine.EngineSettings;
import dev.cdigen.engine.Setting;
import dev.cdigen.finding.Finding;
import dev.cdigen.internal.containerd.Keys;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.toolkit.NvidiaRuntime;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * The settings that decide whether an engine's containers get a GPU. {@link EngineSettings} describes the public ones.
 *
 * @param specDirectoriesKey the setting that changes the directories, and its file, for a message
 * @param path where it looks for a runtime that is given by its bare name
 * @param usesSelinux whether it confines containers on a host that has SELinux
 * @param hookDirectories where it loads {@link HookFile}s from; a later directory wins
 */
public record EngineConfig(
        Optional<String> release,
        List<String> files,
        Optional<Setting<Boolean>> criEnabled,
        Setting<Boolean> cdiEnabled,
        Setting<List<String>> cdiSpecDirectories,
        String specDirectoriesKey,
        Setting<String> defaultRuntime,
        List<EngineConfig.OciRuntime> runtimes,
        ProgramPath path,
        boolean usesSelinux,
        List<String> hookDirectories,
        List<Finding> findings)
        implements EngineSettings {

    /** A runtime that a container can select by name. */
    public record OciRuntime(
            String name,
            Setting<String> binary,
            Optional<Setting<String>> type,
            Optional<Setting<Boolean>> systemdCgroup,
            Setting<List<String>> injectedDevices)
            implements EngineSettings.OciRuntime {
        OciRuntime(String name, Setting<String> binary) {
            this(name, binary, Optional.empty(), Optional.empty(), builtIn(List.of()));
        }

        /** Returns the program that runs. That is the binary, but containerd's runc shim runs runc if none is set. */
        public Setting<String> program() {
            return type.filter(shim -> binary.value().isEmpty() && shim.value().equals(Keys.RUNC_SHIM))
                    .map(shim -> new Setting<>(Keys.RUNC, shim.location()))
                    .orElse(binary);
        }

        /** Returns whether its name promises a GPU that its program does not give. */
        public boolean isPlainUnderNvidiasName() {
            return name.startsWith(EngineRequest.NAME)
                    && program().value().matches("(/.*/)?(runc|crun)")
                    && injectedDevices.value().isEmpty();
        }

        /** Returns whether its program has the name of NVIDIA's runtime, which cdigen's has too. */
        public boolean isNvidias() {
            return NvidiaRuntime.isProgram(binary.value());
        }
    }

    public EngineConfig {
        runtimes =
                runtimes.stream().sorted(Comparator.comparing(OciRuntime::name)).toList();
    }

    static <T> Setting<T> builtIn(T value) {
        return new Setting<>(value, Optional.empty());
    }

    /** Returns the file that gives a setting its value. */
    static Optional<HostPath> fileOf(Setting<?> setting) {
        return setting.location().map(place -> HostPath.of(place.replaceFirst(":\\d+$", "")));
    }

    /** Returns whether one of the spec directories is {@code directory}, or leads to it. */
    boolean listsSpecDirectory(HostPath directory, VisibleHost host) throws IOException {
        return !host.leadingTo(directory, absoluteSpecDirectories()).isEmpty();
    }

    /** Leaves out relative directories, since they depend on where the engine was started. */
    public List<HostPath> absoluteSpecDirectories() {
        return cdiSpecDirectories.value().stream()
                .filter(directory -> directory.startsWith("/"))
                .map(HostPath::of)
                .toList();
    }

    public boolean isDefault(OciRuntime runtime) {
        return runtime.name().equals(defaultRuntime.value());
    }

    /** Returns the default runtime; nothing if it is built in, or no runtime has its name. */
    public Optional<OciRuntime> findDefault() {
        return runtimes.stream().filter(this::isDefault).findFirst();
    }

    public boolean defaultsToNvidias() {
        return findDefault().filter(OciRuntime::isNvidias).isPresent();
    }

    /** Returns whether the default runtime is the first {@code runc} on the path, where a copy of ours can precede it. */
    public boolean defaultsToRuncOnPath() {
        return findDefault().stream()
                .allMatch(runtime -> runtime.program().value().equals(Keys.RUNC));
    }

    /** Returns whether a base spec gives some containers their GPU, so that the engine need read no CDI. */
    public boolean injectsDevices() {
        return runtimes.stream()
                .anyMatch(runtime -> !runtime.injectedDevices().value().isEmpty());
    }

    public List<OciRuntime> nvidiaRuntimes() {
        return runtimes.stream().filter(OciRuntime::isNvidias).toList();
    }
}
