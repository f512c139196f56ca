package dev.cdigen.cli;

import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Severity;
import dev.cdigen.spec.Spec;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "validate",
        description = "Say whether container engines accept spec files, and give every problem with its line.",
        footer = "  cdi validate /etc/cdi/nvidia.yaml")
final class ValidateCommand extends Action {
    @Parameters(arity = "1..*", paramLabel = "FILE", description = "A spec, in JSON or YAML; - for standard input.")
    private List<Path> files = new ArrayList<>();

    @Override
    void run(Report report) {
        for (Path file : files) {
            List<Finding> findings = validate(file);
            report.add(findings);
            if (findings.stream().noneMatch(finding -> finding.severity() == Severity.ERROR)) {
                report.print((StandardInput.isNamedBy(file) ? StandardInput.NAME : file) + " is valid\n");
            }
        }
    }

    /** One file that cannot be read does not keep the others from being checked. */
    private static List<Finding> validate(Path file) {
        try {
            return StandardInput.isNamedBy(file)
                    ? Spec.validate(StandardInput.read(), StandardInput.NAME)
                    : Spec.validate(file);
        } catch (IOException e) {
            return List.of(Failures.describe(e));
        }
    }
}
