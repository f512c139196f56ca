package dev.cdigen.cli;

import static java.util.Objects.requireNonNull;

import dev.cdigen.finding.CdiException;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** A command that does work. Whatever happens, it ends in a {@link Report} and not in a stack trace. */
@Command(sortOptions = false, abbreviateSynopsis = true, footerHeading = "%nExample:%n", usageHelpWidth = 100)
abstract class Action implements Callable<Integer> {
    @CommandLine.Spec
    @SuppressWarnings("NullAway.Init") // Set by picocli.
    private CommandSpec command;

    @Option(names = "--json", order = 900, description = "Print the result and the findings as one JSON object.")
    private boolean json;

    @Option(names = "--strict", order = 901, description = "Fail on warnings too.")
    private boolean strict;

    @Option(names = "--quiet", order = 901, description = "Print only the findings that fail the command.")
    private boolean quiet;

    /** {@code nvidia-ctk} says more with this. Here every finding is printed anyway. */
    @Option(
            names = {"--debug", "-d"},
            hidden = true)
    boolean debug;

    @Option(
            names = {"-h", "--help"},
            order = 902,
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    abstract void run(Report report) throws IOException;

    @Override
    public final Integer call() {
        Report report = newReport();
        try {
            run(report);
        } catch (CdiException e) {
            report.refuse(e);
        } catch (IOException e) {
            report.add(List.of(Failures.describe(e)));
        } catch (UncheckedIOException e) {
            report.add(List.of(Failures.describe(requireNonNull(e.getCause()))));
        } catch (ParameterException e) {
            throw e;
        } catch (RuntimeException | OutOfMemoryError | StackOverflowError e) {
            report.add(List.of(Failures.unexpected(e)));
        }
        return print(report);
    }

    final Report newReport() {
        return new Report(json, strict, quiet);
    }

    /** Prints a report, and returns its exit code. A command that keeps running may print several. */
    final int print(Report report) {
        PrintWriter out = command.commandLine().getOut();
        int exitCode = report.finish(out, command.commandLine().getErr());
        out.flush();
        return exitCode;
    }

    final boolean wantsJson() {
        return json;
    }

    /** Returns the file to write, for a command that prints its result unless {@code --output} names one. */
    final Optional<Path> outputFile(@Nullable Path output, WriteOptions write) {
        Optional<Path> file = Optional.ofNullable(output)
                .filter(path -> !Set.of("", "-", "/dev/stdout").contains(path.toString()));
        if (file.isEmpty() && (json || write.isAnyGiven())) {
            throw usageError("--json, --check, --diff and --dry-run need --output FILE");
        }
        return file;
    }

    /** Returns the exception for options that do not go together, which ends in exit code 2. */
    final ParameterException usageError(String message) {
        return new ParameterException(command.commandLine(), message);
    }
}
