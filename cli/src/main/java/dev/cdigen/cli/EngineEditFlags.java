package dev.cdigen.cli;

import dev.cdigen.change.Plan;
import dev.cdigen.engine.ContainerEngine;
import dev.cdigen.finding.Code;
import java.io.IOException;
import java.util.List;
import java.util.Set;

/** The options of {@code runtime configure} that hold for every engine. */
final class EngineEditFlags extends Flags {
    private static final Set<String> FOR_ANY_ENGINE = Set.of(
            "--runtime",
            "--config",
            "--config-mode",
            "--config-source",
            "--containerd-version",
            "--root",
            "--take-over",
            "--spec-dir",
            "--cdi-only",
            "--cdi.enabled",
            "--check",
            "--diff",
            "--dry-run");

    private final Flag<Boolean> takeOver =
            add(Flag.toggle("--take-over", "Replace NVIDIA's container toolkit, so that it can be removed."));

    private final Flag<String> specDirectory =
            add(Flag.text("--spec-dir DIR", "A directory of specs that the engine must read. Default: /etc/cdi."));

    EngineEditFlags() {
        super("For any engine");
    }

    boolean isAnyGiven() {
        return takeOver.isOn() || specDirectory.isGiven();
    }

    /** Plans to turn CDI on with these options, and refuses any that is only for containerd's runtime. */
    Plan configure(ContainerEngine named, List<Flag<?>> allGiven) throws IOException {
        for (Flag<?> given : allGiven) {
            String flag = given.name();
            if (!FOR_ANY_ENGINE.contains(flag) || (flag.equals("--cdi.enabled") && !given.isOn())) {
                throw Code.UNSUPPORTED.refusal(
                        flag,
                        "it is only for --runtime containerd, without --take-over or --spec-dir",
                        "leave it out: Docker and podman get the runtime nvidia without it");
            }
        }
        ContainerEngine engine = specDirectory.isGiven() ? named.withSpecDirectory(specDirectory.get()) : named;
        return engine.withTakeOver(takeOver.isOn()).configure();
    }
}
