package dev.cdigen.doctor;

import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Severity;
import java.util.List;

/**
 * What real containers saw, as {@link Doctor#prove} gives it.
 *
 * @param trials each way of asking each engine, including those that could not be tried
 * @param findings the cause and fix of each failure, and an error if nothing could be tried
 */
public record Proof(List<Trial> trials, List<Finding> findings) {

    /** Copies the lists. */
    public Proof {
        trials = List.copyOf(trials);
        findings = List.copyOf(findings);
    }

    /** Returns whether a container initialised CUDA, and no finding is an error. */
    public boolean passed() {
        return trials.stream().anyMatch(trial -> trial.outcome() == Trial.Outcome.PASSED)
                && findings.stream().noneMatch(finding -> finding.severity() == Severity.ERROR);
    }
}
