package dev.cdigen.cli;

import dev.cdigen.change.FileChange;
import dev.cdigen.spec.Spec;
import dev.cdigen.spec.SpecFormat;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "root",
        description = "Move a spec's paths from below one directory to below another.",
        footer = "  cdi transform root --input nvidia.json --from /host --to /")
final class TransformRootCommand extends Action {
    private enum Side {
        HOST,
        CONTAINER
    }

    @Option(names = "--from", order = 1, paramLabel = "DIR", description = "Move what lies below this (default: /).")
    private String from = "/";

    @Option(names = "--to", order = 2, paramLabel = "DIR", description = "Move it below this (default: /).")
    private String to = "/";

    @Option(
            names = "--relative-to",
            order = 3,
            paramLabel = "SIDE",
            description = "Whose paths to move: host (default) or container.")
    private Side side = Side.HOST;

    @Option(names = "--input", order = 4, paramLabel = "FILE", description = "The spec (default: standard input).")
    private Path input = Path.of("-");

    @Option(
            names = "--output",
            converter = OutputFile.class,
            order = 5,
            paramLabel = "FILE",
            description = "Write here, not to standard output.")
    private @Nullable Path output;

    @Option(
            names = "--format",
            order = 6,
            paramLabel = "FORMAT",
            description = "json or yaml (default: by the output's or the input's extension, else json).")
    private @Nullable SpecFormat format;

    @Mixin
    private final WriteOptions write = new WriteOptions();

    @Override
    void run(Report report) throws IOException {
        Optional<Path> file = outputFile(output, write);
        Spec spec = StandardInput.isNamedBy(input)
                ? Spec.parse(StandardInput.read(), StandardInput.NAME)
                : Spec.read(input);
        Spec moved = side == Side.HOST ? spec.withHostRoot(from, to) : spec.withContainerRoot(from, to);
        String result = moved.text(format == null ? formatOf(file.orElse(input)) : format);
        if (file.isPresent()) {
            report.write(List.of(FileChange.plan(file.get(), result)), write);
        } else {
            report.printResult(result);
        }
    }

    private static SpecFormat formatOf(Path file) {
        String name = file.toString().toLowerCase(Locale.ROOT);
        return name.endsWith(".yaml") || name.endsWith(".yml") ? SpecFormat.YAML : SpecFormat.JSON;
    }
}
