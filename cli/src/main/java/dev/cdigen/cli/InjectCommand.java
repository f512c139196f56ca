package dev.cdigen.cli;

import dev.cdigen.change.FileChange;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Severity;
import dev.cdigen.registry.Registry;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "inject",
        description = "Add CDI devices to an OCI runtime config, as a container engine would.",
        footer = "  cdi inject --device nvidia.com/gpu=0 config.json --output bundle/config.json")
final class InjectCommand extends Action {
    @Option(
            names = "--device",
            order = 1,
            required = true,
            split = ",",
            paramLabel = "NAME",
            description = "A name that cdi list shows. Repeat the option, or list several names.")
    private List<String> devices = new ArrayList<>();

    @Option(
            names = "--output",
            converter = OutputFile.class,
            order = 2,
            paramLabel = "FILE",
            description = "Write to FILE, not to standard output.")
    private @Nullable Path output;

    @Parameters(
            arity = "1..*",
            paramLabel = "CONFIG",
            hideParamSyntax = true,
            description = "The bundle's config.json; - for standard input.")
    private List<String> operands = new ArrayList<>();

    @Mixin
    private final SpecDirOptions specs = new SpecDirOptions();

    @Mixin
    private final WriteOptions write = new WriteOptions();

    @Override
    void run(Report report) throws IOException {
        Optional<Path> file = outputFile(output, write);
        // In "--device A B config.json", picocli cannot tell B from the file.
        int last = operands.size() - 1;
        List<String> names =
                Stream.concat(devices.stream(), operands.stream().limit(last)).toList();
        Path config = Path.of(operands.get(last));
        boolean piped = StandardInput.isNamedBy(config);
        Registry registry = specs.read();
        if (file.isPresent()) {
            FileChange change = piped
                    ? registry.planInject(StandardInput.read(), StandardInput.NAME, names, file.get())
                    : registry.planInject(config, names, file.get());
            warnOfBrokenSpecs(registry, report);
            report.write(List.of(change), write);
        } else {
            String text = piped
                    ? registry.inject(StandardInput.read(), StandardInput.NAME, names)
                    : registry.inject(config, names);
            warnOfBrokenSpecs(registry, report);
            if (!report.failed()) {
                report.printResult(text);
            }
        }
    }

    /** A broken file stops no engine that has found its devices, but it may be why an older definition was used. */
    private static void warnOfBrokenSpecs(Registry registry, Report report) {
        report.add(registry.findings().stream()
                .map(found ->
                        new Finding(found.code(), Severity.WARNING, found.location(), found.message(), found.fix()))
                .toList());
    }
}
