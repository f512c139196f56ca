package dev.cdigen.cli;

import dev.cdigen.change.FileChange;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.registry.Registry;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

final class InjectCommand extends Action {
    private final Flag<String> devices =
            add(Flag.text("--device NAME", "A name that cdi list shows. Repeat the option, or list several names.")
                    .listed()
                    .required());

    private final Flag<Path> output = add(Flag.output("Write to FILE, not to standard output."));

    private final SpecDirFlags specs = include(new SpecDirFlags());

    private final WriteFlags write = include(new WriteFlags());

    InjectCommand() {
        super(
                "inject",
                "Add CDI devices to an OCI config, as an engine would.",
                "cdi inject --device nvidia.com/gpu=0 config.json --output edited.json");
    }

    @Override
    Optional<Operands> operandsTaken() {
        return Optional.of(new Operands("CONFIG", "1..*", "The bundle's config.json; - for standard input."));
    }

    @Override
    void run(Report report) throws IOException {
        Optional<Path> file = outputFile(output, write);
        // In "--device A B config.json", picocli cannot tell B from the file.
        List<String> operands = operands();
        int last = operands.size() - 1;
        List<String> names = Stream.concat(
                        devices.values().stream(), operands.stream().limit(last))
                .toList();
        Path config = Path.of(operands.get(last));
        boolean piped = StandardInput.isNamedBy(config);
        Registry registry = specs.read();
        if (file.isPresent()) {
            FileChange change = piped
                    ? registry.planInject(StandardInput.read(), StandardInput.NAME, names, file.get())
                    : registry.planInject(config, names, file.get());
            warnOfBrokenSpecs(registry, report);
            report.write(change, write);
        } else {
            String text = piped
                    ? registry.inject(StandardInput.read(), StandardInput.NAME, names)
                    : registry.inject(config, names);
            warnOfBrokenSpecs(registry, report);
            report.printResult(text);
        }
    }

    /** Warns of invalid specs. They do not stop the injection, but may be why an older definition was used. */
    private static void warnOfBrokenSpecs(Registry registry, Report report) {
        report.add(Lists.map(registry.findings(), found -> Findings.asWarning(found)));
    }
}
