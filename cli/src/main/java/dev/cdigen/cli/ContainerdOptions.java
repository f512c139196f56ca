package dev.cdigen.cli;

import dev.cdigen.containerd.Containerd;
import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Severity;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that say which containerd is meant. */
final class ContainerdOptions {
    @Option(
            names = "--runtime",
            order = 1,
            paramLabel = "ENGINE",
            description = "The engine: containerd, which is the default.")
    private String engine = "containerd";

    @Option(
            names = "--config",
            order = 2,
            paramLabel = "FILE",
            description = "containerd's root config. Default: /etc/containerd/config.toml.")
    private @Nullable String config;

    @Option(
            names = "--containerd-version",
            order = 3,
            paramLabel = "RELEASE",
            description = "The release that runs, such as 1.7.24. Default: obey all that honour the config's version.")
    private @Nullable String release;

    @Mixin
    private RootOption root = new RootOption();

    String engine() {
        return engine;
    }

    Containerd containerd() {
        if (!engine.equals("containerd")) {
            throw unsupported(
                    "--runtime",
                    "cdi configures containerd only, not \"" + engine + '"',
                    "podman, CRI-O and Docker from 28.2 read CDI specs as they are, so cdi generate is enough");
        }
        Containerd containerd = Containerd.on(root.host());
        containerd = config == null ? containerd : containerd.withConfig(config);
        return release == null ? containerd : containerd.withRelease(release);
    }

    static CdiException unsupported(String option, String message, String fix) {
        return new CdiException(List.of(new Finding("unsupported", Severity.ERROR, option, message, fix)));
    }
}
