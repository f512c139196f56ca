package dev.cdigen.cli;

import dev.cdigen.containerd.Containerd;
import dev.cdigen.engine.ContainerEngine;
import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Severity;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that say which engine is meant. */
final class ContainerdOptions {
    @Option(
            names = "--runtime",
            order = 1,
            paramLabel = "ENGINE",
            description = "containerd (default), cri-o, docker, k3s, podman or rke2. Add @USER if it is rootless, and"
                    + " :RELEASE if that cannot be found.")
    private String engine = "containerd";

    @Option(
            names = "--config",
            order = 2,
            paramLabel = "FILE",
            description = "The engine's main config. Default: the usual one, such as /etc/containerd/config.toml.")
    private @Nullable String config;

    @Option(
            names = "--containerd-version",
            order = 3,
            paramLabel = "RELEASE",
            description = "The release that runs, such as 1.7.24. Default: all that read the config's version.")
    private @Nullable String release;

    @Mixin
    private RootOption root = new RootOption();

    /** Returns whether the engine is containerd with no release after its name, for which there are more options. */
    boolean isPlainContainerd() {
        return engine.equals("containerd");
    }

    ContainerEngine engine() {
        if (release != null && !isPlainContainerd()) {
            throw unsupported("--containerd-version", "it is only for containerd", "write --runtime ENGINE:RELEASE");
        }
        ContainerEngine named = ContainerEngine.named(root.host(), release == null ? engine : engine + ":" + release);
        return config == null ? named : named.withConfig(config);
    }

    Containerd containerd() {
        Containerd containerd = Containerd.on(root.host());
        containerd = config == null ? containerd : containerd.withConfig(config);
        return release == null ? containerd : containerd.withRelease(release);
    }

    static CdiException unsupported(String option, String message, String fix) {
        return new CdiException(List.of(new Finding("unsupported", Severity.ERROR, option, message, fix)));
    }
}
