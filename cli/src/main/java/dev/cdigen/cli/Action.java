package dev.cdigen.cli;

import static java.util.Objects.requireNonNull;

import dev.cdigen.finding.CdiException;
import dev.cdigen.internal.edit.OrderlyStop;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.PositionalParamSpec;
import picocli.CommandLine.Model.UsageMessageSpec;
import picocli.CommandLine.ParameterException;

/** A command that does work. Whatever happens, it ends in a {@link Report} and not in a stack trace. */
abstract class Action extends Flags implements Callable<Integer> {
    /** What a command takes besides options. The arity is a number, or a range such as {@code 1..*}. */
    record Operands(String label, String arity, String description, List<String> suggestions) {
        Operands(String label, String arity, String description) {
            this(label, arity, description, List.of());
        }
    }

    private final CommandSpec command = CommandSpec.wrapWithoutInspection(this);
    private final ReportFlags reporting = new ReportFlags();

    Action(String name, String description, String example) {
        super("Options");
        setHelp(command.name(name), description, example);
    }

    /** Gives a command, or a group of them, its help, which ends in an example. */
    static void setHelp(CommandSpec command, String description, String example) {
        command.usageMessage()
                .description(description)
                .footerHeading("%nExample:%n")
                .footer("  " + example)
                .commandListHeading("%nCommands:%n")
                .synopsisSubcommandLabel("COMMAND")
                .abbreviateSynopsis(true)
                .sortOptions(false)
                .width(HelpText.WIDTH)
                .sectionMap()
                .put(UsageMessageSpec.SECTION_KEY_COMMAND_LIST, HelpText::commands);
    }

    abstract void run(Report report) throws IOException;

    Optional<Operands> operandsTaken() {
        return Optional.empty();
    }

    /** Returns whether a signal waits for the report, since the command may stop with some of its work done. */
    boolean reportsAfterSignal() {
        return false;
    }

    /** Returns the command as picocli parses it. Call it once. */
    final CommandSpec declare() {
        Flags all = new Flags("");
        all.include(this);
        all.include(reporting);
        all.declareIn(command);
        operandsTaken()
                .ifPresent(operands -> command.addPositional(PositionalParamSpec.builder()
                        .type(List.class)
                        .auxiliaryTypes(String.class)
                        .index(operands.arity().equals("1") ? "0" : "*")
                        .arity(operands.arity())
                        .required(true)
                        .paramLabel(operands.label())
                        .hideParamSyntax(true)
                        .description(operands.description())
                        .completionCandidates(operands.suggestions().isEmpty() ? null : operands.suggestions())
                        .build()));
        return command;
    }

    final List<String> operands() {
        return command.positionalParameters().get(0).getValue();
    }

    @Override
    public final Integer call() throws IOException {
        return reportsAfterSignal()
                ? OrderlyStop.during(OrderlyStop.SYSTEMD_TIMEOUT, this::announceStop, this::runAndPrint)
                : runAndPrint();
    }

    private void announceStop() {
        PrintWriter err = command.commandLine().getErr();
        err.println("cdi: stopping once the current step is finished or rolled back");
        err.flush();
    }

    private int runAndPrint() {
        reporting.readValues();
        Report report = newReport();
        try {
            readValues();
            run(report);
        } catch (CdiException e) {
            report.refuse(e);
        } catch (IOException e) {
            report.add(Failures.describe(e));
        } catch (UncheckedIOException e) {
            report.add(Failures.describe(requireNonNull(e.getCause())));
        } catch (UsageException e) {
            throw new ParameterException(command.commandLine(), e.getMessage());
        } catch (RuntimeException | OutOfMemoryError | StackOverflowError e) {
            report.add(Failures.unexpected(e));
        }
        return print(report);
    }

    final Report newReport() {
        return reporting.newReport(new CommandLineSpelling(this::given));
    }

    /** Prints a report, and returns its exit code. A command that keeps running may print several. */
    final int print(Report report) {
        PrintWriter out = command.commandLine().getOut();
        int exitCode = report.finish(out, command.commandLine().getErr());
        out.flush();
        return exitCode;
    }

    final void printWarnings(Report report) {
        report.printWarnings(command.commandLine().getErr());
    }

    final boolean wantsJson() {
        return reporting.wantsJson();
    }

    /** Returns the file to write, for a command that prints its result unless {@code --output} names one. */
    final Optional<Path> outputFile(Flag<Path> output, WriteFlags write) {
        Optional<Path> file =
                output.value().filter(path -> !Set.of("", "-", "/dev/stdout").contains(path.toString()));
        if (file.isEmpty() && (wantsJson() || write.isAnyGiven())) {
            throw new UsageException("--json, --check, --diff and --dry-run need --output FILE");
        }
        return file;
    }
}
