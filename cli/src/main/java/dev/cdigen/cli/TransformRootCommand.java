package dev.cdigen.cli;

import dev.cdigen.change.FileChange;
import dev.cdigen.finding.Code;
import dev.cdigen.internal.spec.SpecFile;
import dev.cdigen.spec.Spec;
import dev.cdigen.spec.SpecFormat;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

final class TransformRootCommand extends Action {
    private enum Side {
        HOST,
        CONTAINER
    }

    private final Flag<String> from =
            add(Flag.textUnlessEmpty("--from DIR", "Move what lies below this (default: /)."));

    private final Flag<String> to = add(Flag.textUnlessEmpty("--to DIR", "Move it below this (default: /)."));

    private final Flag<Side> side = add(Flag.choice(
            "--relative-to SIDE", "Whose paths to move: host (default) or container.", List.of(Side.values())));

    private final Flag<Path> input = add(Flag.path("--input FILE", "The spec (default: standard input)."));

    private final Flag<Path> output = add(Flag.output("Write here, not to standard output."));

    private final Flag<SpecFormat> format = add(Flag.choice(
            "--format FORMAT",
            "json or yaml (default: by the output's or the input's extension, else json).",
            List.of(SpecFormat.values())));

    private final WriteFlags write = include(new WriteFlags());

    TransformRootCommand() {
        super(
                "root",
                "Move a spec's paths from below one directory to below another.",
                "cdi transform root --input nvidia.json --from /host --to /");
    }

    @Override
    void run(Report report) throws IOException {
        Optional<Path> file = outputFile(output, write);
        Path source = input.orElse(Path.of("-"));
        Spec spec = StandardInput.isNamedBy(source)
                ? Spec.parse(StandardInput.read(), StandardInput.NAME)
                : Spec.read(source);
        String oldRoot = from.orElse("/");
        String newRoot = to.orElse("/");
        Spec moved = side.orElse(Side.HOST) == Side.HOST
                ? spec.withHostRoot(oldRoot, newRoot)
                : spec.withContainerRoot(oldRoot, newRoot);
        if (moved.equals(spec) && !Path.of(oldRoot).equals(Path.of(newRoot))) {
            report.add(Code.PATTERN_UNUSED.at(
                    "--from", "no path lies below " + oldRoot + ", so none moved", "check it, and --relative-to"));
        }
        String result = moved.text(format.orElse(SpecFile.formatOf(file.orElse(source))));
        if (file.isPresent()) {
            // Standard input has a mode of its own where the shell redirects it from a file.
            Path origin = StandardInput.isNamedBy(source) ? Path.of("/dev/stdin") : source;
            report.write(FileChange.plan(file.get(), result, origin), write);
        } else {
            report.printResult(result);
        }
    }
}
