package dev.cdigen.cli;

import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of {@code nvidia-ctk runtime configure} whose features cdi lacks, known so as to be refused by name. */
final class RuntimeConfigureRefusals {
    private static final String NO_HOOK = "cdi does not install NVIDIA's OCI hook";
    private static final String USE_CDI = "drop the option, and use a CDI spec from cdi generate";
    private static final String NO_DAEMON = "cdi reads the config file, and never runs containerd to get it";
    private static final String NAME_THEM = "name the file with --config and the release with --containerd-version";

    @Option(names = "--config-mode", hidden = true)
    private String mode = "config-file";

    @Option(names = "--config-source", hidden = true)
    private String source = "file";

    @Option(names = "--executable-path", hidden = true)
    private @Nullable String executable;

    @Option(names = "--oci-hook-path", hidden = true)
    private @Nullable String ociHook;

    @Option(names = "--nvidia-runtime-hook-path", hidden = true)
    private @Nullable String runtimeHook;

    void requireNone() {
        refuseIf(!List.of("", "config", "config-file").contains(mode), "--config-mode=" + mode, NO_HOOK, USE_CDI);
        refuseIf(ociHook != null, "--oci-hook-path", NO_HOOK, USE_CDI);
        refuseIf(runtimeHook != null, "--nvidia-runtime-hook-path", NO_HOOK, USE_CDI);
        refuseIf(!source.equals("file"), "--config-source=" + source, NO_DAEMON, NAME_THEM);
        refuseIf(executable != null, "--executable-path", NO_DAEMON, NAME_THEM);
    }

    private static void refuseIf(boolean given, String option, String message, String fix) {
        if (given) {
            throw ContainerdOptions.unsupported(option, message, fix);
        }
    }
}
