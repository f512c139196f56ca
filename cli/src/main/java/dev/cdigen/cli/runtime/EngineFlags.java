package dev.cdigen.cli.runtime;

import dev.cdigen.Cdi;
import dev.cdigen.cli.flag.Flag;
import dev.cdigen.cli.flag.Flags;
import dev.cdigen.cli.options.RootFlag;
import dev.cdigen.containerd.Containerd;
import dev.cdigen.engine.ContainerEngine;
import dev.cdigen.finding.Code;

/** The options that say which engine is meant. */
final class EngineFlags extends Flags {
    private final Flag<String> engine = add(Flag.text(
                    "--runtime ENGINE",
                    "One of {values} (default: containerd). Add @USER if it is rootless, and :RELEASE"
                            + " if that cannot be found.")
            .suggesting(ContainerEngine.names()));

    private final Flag<String> config = add(Flag.text(
            "--config FILE", "The engine's main config. Default: the usual one, such as /etc/containerd/config.toml."));

    private final Flag<String> release = add(Flag.text(
            "--containerd-version RELEASE",
            "The release that runs, such as 1.7.24. Default: all that read the config's version."));

    private final RootFlag root = include(new RootFlag());

    EngineFlags() {
        super("Which engine");
    }

    /** Returns whether the engine is containerd with no release after its name, for which there are more options. */
    boolean isPlainContainerd() {
        return name().equals("containerd");
    }

    ContainerEngine engine() {
        if (release.isGiven() && !isPlainContainerd()) {
            throw Code.UNSUPPORTED.refusal(
                    "--containerd-version", "it is only for containerd", "write --runtime ENGINE:RELEASE");
        }
        ContainerEngine named = Cdi.engine(root.host(), !release.isGiven() ? name() : name() + ":" + release.get());
        return config.isGiven() ? named.withConfig(config.get()) : named;
    }

    Containerd containerd() {
        Containerd containerd = Cdi.containerd(root.host());
        containerd = config.isGiven() ? containerd.withConfig(config.get()) : containerd;
        return release.isGiven() ? containerd.withRelease(release.get()) : containerd;
    }

    private String name() {
        return engine.orElse("containerd");
    }
}
