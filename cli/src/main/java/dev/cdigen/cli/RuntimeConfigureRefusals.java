package dev.cdigen.cli;

import dev.cdigen.finding.Code;
import java.util.List;

/** The options of {@code nvidia-ctk runtime configure} whose features cdi lacks, known so as to be refused by name. */
final class RuntimeConfigureRefusals extends Flags {
    private static final String NO_HOOK = "cdi does not install NVIDIA's OCI hook";
    private static final String USE_CDI = "drop the option, and use a CDI spec from cdi generate";
    private static final String NO_DAEMON = "cdi reads the config file, and never runs containerd to get it";
    private static final String NAME_THEM = "name the file with --config and the release with --containerd-version";

    private final Flag<String> mode = add(Flag.text("--config-mode VALUE", "").hidden());

    private final Flag<String> source =
            add(Flag.text("--config-source VALUE", "").hidden());

    private final Flag<String> executable =
            add(Flag.text("--executable-path VALUE", "").hidden());

    private final Flag<String> ociHook =
            add(Flag.text("--oci-hook-path VALUE", "").hidden());

    private final Flag<String> runtimeHook =
            add(Flag.text("--nvidia-runtime-hook-path VALUE", "").hidden());

    RuntimeConfigureRefusals() {
        super("Refused");
    }

    void requireNone() {
        refuseIf(
                !List.of("", "config", "config-file").contains(mode.orElse("config-file")),
                "--config-mode=" + mode.orElse("config-file"),
                NO_HOOK,
                USE_CDI);
        refuseIf(ociHook.isGiven(), "--oci-hook-path", NO_HOOK, USE_CDI);
        refuseIf(runtimeHook.isGiven(), "--nvidia-runtime-hook-path", NO_HOOK, USE_CDI);
        refuseIf(
                !source.orElse("file").equals("file"),
                "--config-source=" + source.orElse("file"),
                NO_DAEMON,
                NAME_THEM);
        refuseIf(executable.isGiven(), "--executable-path", NO_DAEMON, NAME_THEM);
    }

    private static void refuseIf(boolean given, String option, String message, String fix) {
        if (given) {
            throw Code.UNSUPPORTED.refusal(option, message, fix);
        }
    }
}
