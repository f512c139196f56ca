package dev.cdigen.cli;

import dev.cdigen.doctor.Proof;
import dev.cdigen.doctor.Trial;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.text.Members;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;

/** Says what the containers of a proof saw, for {@code cdi setup} and {@code cdi doctor --run}. */
final class ProofSummary {
    private ProofSummary() {}

    /** Adds a line for each trial, and the JSON member {@code proof}. The findings are the caller's to add. */
    static void addTo(Report report, Proof proof) {
        proof.trials().forEach(trial -> report.print(Terminal.oneLine(line(trial)) + "\n"));
        report.addMembers(Members.with("proof", Lists.map(proof.trials(), ProofSummary::json)));
    }

    private static Members json(Trial trial) {
        return Members.with("engine", trial.engine())
                .and("request", trial.request())
                .and("outcome", trial.outcome().name().toLowerCase(Locale.ROOT).replace('_', '-'))
                .and("gpus", trial.gpus())
                .and("detail", trial.detail());
    }

    private static String line(Trial trial) {
        String subject =
                trial.request() + (trial.request().startsWith(trial.engine() + " ") ? "" : " under " + trial.engine());
        return switch (trial.outcome()) {
            case PASSED -> "passed: " + subject + ": " + trial.detail() + " on " + gpus(trial);
            case FAILED -> "failed: " + subject;
            case NOT_TRIED -> "not tried: " + subject + ": " + trial.detail();
        };
    }

    private static String gpus(Trial trial) {
        Map<String, Integer> counts = new LinkedHashMap<>();
        trial.gpus().forEach(gpu -> counts.merge(gpu, 1, Integer::sum));
        return Lists.join(
                ", ", counts.entrySet(), gpu -> (gpu.getValue() == 1 ? "" : gpu.getValue() + " x ") + gpu.getKey());
    }
}
