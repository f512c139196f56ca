package dev.cdigen.engine;

import dev.cdigen.finding.Finding;
import java.util.List;
import java.util.Optional;

/** The CDI and runtime settings that an engine takes from its config. Only cdigen implements it. */
public interface EngineSettings {
    /** A runtime that a container can select by name, which Kubernetes calls a handler. */
    interface OciRuntime {
        /** Returns the name that selects it. */
        String name();

        /** Returns its program, as a path or a bare name; empty if the engine or a shim chooses that. */
        Setting<String> binary();

        /** Returns containerd's shim, such as {@code io.containerd.runc.v2}; nothing for other engines. */
        Optional<Setting<String>> type();

        /** Returns whether containerd's shim uses the systemd cgroup driver; nothing for other engines. */
        Optional<Setting<Boolean>> systemdCgroup();

        /** Returns the CDI devices that a base spec of ours gives to every container, whether or not CDI is on. */
        Setting<List<String>> injectedDevices();
    }

    /**
     * Returns the release that these settings hold for, if it is known. For k3s and RKE2 it is their containerd's. A
     * containerd of unknown release gives the newest that can load its config, in words: {@code 2.3 and later}.
     */
    Optional<String> release();

    /** Returns the config files that exist, in the order of loading. */
    List<String> files();

    /** Returns whether containerd's CRI is on, without which the other settings have no effect; nothing for other engines. */
    Optional<Setting<Boolean>> criEnabled();

    /** Returns whether CDI is on. */
    Setting<Boolean> cdiEnabled();

    /** Returns the directories in which the engine looks for specs. */
    Setting<List<String>> cdiSpecDirectories();

    /** Returns the runtime of a container that names none; empty if the engine chooses that as it starts. */
    Setting<String> defaultRuntime();

    /** Returns the runtimes that the config defines or selects, sorted by name. */
    List<? extends OciRuntime> runtimes();

    /** Returns warnings for settings that are ignored or stop the engine, and notes where other releases differ. */
    List<Finding> findings();
}
