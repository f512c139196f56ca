package dev.cdigen.internal.doctor;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Job;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.engine.Installation;
import dev.cdigen.spec.Spec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Runs each engine's own checks of its config. */
final class EngineConfigCheck {
    private EngineConfigCheck() {}

    static List<Finding> check(ExaminedEngine engine, Examination examination) throws IOException {
        Installation installation = engine.installation();
        if (examination.host().isSnapshot()) {
            return installation.config().isEmpty()
                    ? List.of()
                    : List.of(Code.CHECK_SKIPPED.at(
                            Option.DOCTOR_CONFIG,
                            "a snapshot never holds containerd's config",
                            "run " + Job.DOCTOR.mention() + " on the host itself"));
        }
        try {
            return examination
                    .host()
                    .attempt(() -> ownFindings(engine, examination))
                    .orElse(List.of());
        } catch (CdiException configIsInvalid) {
            return configIsInvalid.findings();
        }
    }

    private static List<Finding> ownFindings(ExaminedEngine engine, Examination examination) throws IOException {
        Installation installation = engine.installation();
        Map<String, Spec> specs = new LinkedHashMap<>();
        for (ExaminedSpec spec : examination.specs().inForce()) {
            if (examination.readersOf(spec).contains(engine)) {
                specs.put(spec.file().name(), spec.content());
            }
        }
        List<Finding> findings = new ArrayList<>(installation.engine().check(installation, specs));
        if (examination.specs().isEmpty() && defaultsToNvidiaRuntime(engine)) {
            findings.removeIf(
                    finding -> Code.CONTAINERD_CDI_OFF.matches(finding) || Code.DOCKER_CDI_OFF.matches(finding));
        }
        return findings;
    }

    /** Returns whether NVIDIA's runtime is the default. With no spec, such an engine does not need CDI turned on. */
    private static boolean defaultsToNvidiaRuntime(ExaminedEngine engine) {
        return engine.config()
                .filter(config -> config.nvidiaRuntimes().stream().anyMatch(config::isDefault))
                .isPresent();
    }
}
