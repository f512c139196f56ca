package dev.cdigen.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cdigen.internal.text.Quoted;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import picocli.CommandLine;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.UnmatchedArgumentException;

/** The entry point of {@code cdi}. */
public final class Main {

    private static final Pattern LEADING_FLAG = Pattern.compile("help|(--quiet|--debug|-d)(=.*)?");

    private Main() {}

    public static void main(String[] args) {
        // Each saves picocli some class loading that no command here needs.
        System.setProperty("picocli.converters.excludes", "java.sql.*,java.time.*");
        System.setProperty("picocli.disable.closures", "true");
        System.exit(run(writer(FileDescriptor.out), writer(FileDescriptor.err), args));
    }

    /** Runs one command line and returns its exit code. */
    static int run(PrintWriter out, PrintWriter err, String... typed) {
        String[] args = fromNvidiaCtkOrder(typed);
        int code = Commands.build(args.length == 0 ? "" : args[0])
                .setOut(out)
                .setErr(err)
                .setExpandAtFiles(false)
                .setExecutionStrategy(Main::execute)
                .setParameterExceptionHandler(Main::reportUsage)
                .execute(args);
        if (out.checkError() && code == ExitCode.DONE) {
            err.println("cdi: cannot write to standard output; the result is incomplete");
            code = ExitCode.FAILED;
        }
        err.flush();
        return code;
    }

    /** Runs the command. A group of commands alone prints its help, and fails, since a script has lost a word. */
    private static int execute(ParseResult parsed) {
        List<CommandLine> path = parsed.asCommandLineList();
        CommandLine last = path.get(path.size() - 1);
        boolean asksForHelp =
                path.stream().anyMatch(command -> command.isUsageHelpRequested() || command.isVersionHelpRequested());
        if (asksForHelp || last.getSubcommands().isEmpty()) {
            return new CommandLine.RunLast().execute(parsed);
        }
        last.usage(last.getOut());
        return ExitCode.USAGE;
    }

    private static int reportUsage(ParameterException problem, String[] args) {
        CommandLine command = problem.getCommandLine();
        String name = command.getCommandSpec().qualifiedName();
        if (problem instanceof UnmatchedArgumentException unmatched
                && !unmatched.getUnmatched().isEmpty()) {
            String word = unmatched.getUnmatched().get(0);
            String kind =
                    word.startsWith("-") ? "option" : command.getSubcommands().isEmpty() ? "argument" : "command";
            command.getErr().println(name + ": unknown " + kind + " " + Quoted.of(word));
            Suggestions.meant(command.getCommandSpec(), word)
                    .ifPresentOrElse(
                            meant -> command.getErr().println("Did you mean: " + meant + "?"),
                            () -> unmatched.printSuggestions(command.getErr()));
        } else {
            command.getErr().println(name + ": " + Terminal.lines(String.valueOf(problem.getMessage())));
        }
        command.getErr().println("Try '" + name + " --help'.");
        return ExitCode.USAGE;
    }

    private static PrintWriter writer(FileDescriptor stream) {
        return new PrintWriter(new FileOutputStream(stream), false, UTF_8);
    }

    /** Reads {@code nvidia-ctk --quiet cdi generate} as {@code cdi generate --quiet}, so that a script changes only its program. */
    static String[] fromNvidiaCtkOrder(String... args) {
        if (List.of(args).equals(List.of("-v"))) {
            return new String[] {"--version"};
        }
        List<String> flags = new ArrayList<>();
        int start = 0;
        while (start < args.length
                && (args[start].equals("cdi")
                        || LEADING_FLAG.matcher(args[start]).matches())) {
            flags.add(args[start++]);
        }
        flags.removeIf("cdi"::equals);
        flags.replaceAll(flag -> flag.equals("help") ? "--help" : flag);
        List<String> ours = new ArrayList<>(List.of(args).subList(start, args.length));
        ours.addAll(ours.contains("--") ? ours.indexOf("--") : ours.size(), flags);
        return ours.toArray(new String[0]);
    }
}
