package dev.cdigen.engine;

import dev.cdigen.containerd.Setting;
import dev.cdigen.internal.engine.EngineConfig;
import dev.cdigen.internal.engine.Installation;
import dev.cdigen.internal.engine.ReleaseNumber;
import dev.cdigen.internal.host.HostPath;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/** The CDI and runtime settings that an engine takes from its config. */
public final class EngineSettings {
    private final Optional<String> release;
    private final EngineConfig config;

    EngineSettings(Installation installation, EngineConfig config) {
        this.release = installation.release().map(ReleaseNumber::text);
        this.config = config;
    }

    /** Returns the release that these settings hold for, if it is known. For k3s and RKE2 it is their containerd's. */
    public Optional<String> release() {
        return release;
    }

    /** Returns the config files that exist, in the order of loading. */
    public List<String> files() {
        return config.files().stream().map(HostPath::toString).toList();
    }

    /** Returns whether it gives containers CDI devices. */
    public Setting<Boolean> cdiEnabled() {
        return config.cdiEnabled();
    }

    /** Returns the directories in which it looks for specs. */
    public Setting<List<String>> cdiSpecDirectories() {
        return config.specDirectories();
    }

    /** Returns the runtime of a container that names none; empty if the engine chooses that as it starts. */
    public Setting<String> defaultRuntime() {
        return config.defaultRuntime();
    }

    /** Returns the program of each runtime, by name; empty where a shim chooses it. */
    public SortedMap<String, Setting<String>> runtimePrograms() {
        SortedMap<String, Setting<String>> programs = new TreeMap<>();
        config.runtimes().forEach(runtime -> programs.put(runtime.name(), runtime.program()));
        return Collections.unmodifiableSortedMap(programs);
    }
}
