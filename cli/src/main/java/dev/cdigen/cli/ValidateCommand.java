package dev.cdigen.cli;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Severity;
import dev.cdigen.spec.Spec;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

final class ValidateCommand extends Action {

    ValidateCommand() {
        super(
                "validate",
                "Check CDI specs as container engines read them.%nEach problem is given with its line.",
                "cdi validate nvidia.json");
    }

    @Override
    Optional<Operands> operandsTaken() {
        return Optional.of(new Operands("FILE", "1..*", "A spec, in JSON or YAML; - for standard input."));
    }

    @Override
    void run(Report report) {
        for (String operand : operands()) {
            Path file = Path.of(operand);
            List<Finding> findings = validate(file);
            report.add(findings);
            if (findings.stream().noneMatch(finding -> finding.severity() == Severity.ERROR)) {
                report.print((StandardInput.isNamedBy(file) ? StandardInput.NAME : file) + " is valid\n");
            }
        }
    }

    /** Validates one file. A read error becomes a finding, so that the other files are still checked. */
    private static List<Finding> validate(Path file) {
        try {
            return StandardInput.isNamedBy(file)
                    ? Spec.validate(StandardInput.read(), StandardInput.NAME)
                    : Spec.validate(file);
        } catch (CdiException tooLarge) {
            return tooLarge.findings();
        } catch (IOException e) {
            return List.of(Failures.describe(e));
        }
    }
}
