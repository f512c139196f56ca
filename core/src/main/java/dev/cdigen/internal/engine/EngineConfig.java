package dev.cdigen.internal.engine;

import dev.cdigen.containerd.Setting;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.toolkit.NvidiaRuntime;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/**
 * The settings that decide whether an engine's containers get a GPU.
 *
 * @param files the config files that exist, in the order of loading
 * @param specDirectoriesKey the setting that changes the directories, and its file, for a message
 * @param runtimes the OCI runtimes that the config defines or selects
 * @param path where it looks for a runtime that is given by its bare name
 * @param usesSelinux whether it confines containers on a host that has SELinux
 */
public record EngineConfig(
        List<HostPath> files,
        Setting<Boolean> cdiEnabled,
        Setting<List<String>> specDirectories,
        String specDirectoriesKey,
        Setting<String> defaultRuntime,
        List<OciRuntime> runtimes,
        ProgramPath path,
        boolean usesSelinux) {

    /**
     * A runtime that a container can select by name.
     *
     * @param program a path or a bare name; empty if a shim of its own chooses that
     * @param injectsDevices whether a base spec gives its containers their GPU, so that the engine need read no CDI
     */
    public record OciRuntime(String name, Setting<String> program, boolean injectsDevices) {
        OciRuntime(String name, Setting<String> program) {
            this(name, program, false);
        }

        public boolean isNvidias() {
            return NvidiaRuntime.isProgram(program.value());
        }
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

    /** A relative directory depends on where the engine was started, which is not known. */
    public List<HostPath> absoluteSpecDirectories() {
        return specDirectories.value().stream()
                .filter(directory -> directory.startsWith("/"))
                .map(HostPath::of)
                .toList();
    }

    public boolean isDefault(OciRuntime runtime) {
        return runtime.name().equals(defaultRuntime.value());
    }

    public boolean injectsDevices() {
        return runtimes.stream().anyMatch(OciRuntime::injectsDevices);
    }

    public List<OciRuntime> nvidiaRuntimes() {
        return runtimes.stream().filter(OciRuntime::isNvidias).toList();
    }
}
