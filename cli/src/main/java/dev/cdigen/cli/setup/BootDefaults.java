package dev.cdigen.cli.setup;

import dev.cdigen.cli.action.ReportFlags;
import dev.cdigen.cli.flag.Flags;
import dev.cdigen.cli.flag.UsageException;
import dev.cdigen.finding.Code;
import dev.cdigen.setup.SetupOptions;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;

/** {@code /etc/default/cdigen}, in which a host can give the boot unit options. It is read as systemd reads it. */
public final class BootDefaults extends Flags {
    public static final String PATH = "/etc/default/cdigen";

    private static final String QUOTED = "\"((?:[^\"\\\\]|\\\\.)*+)\"|'([^']*+)'";
    private static final Pattern WHOLLY_QUOTED = Pattern.compile(QUOTED);
    private static final Pattern WORD = Pattern.compile("(?:" + QUOTED + "|\\\\.|\\S)++");
    private static final Pattern PIECE = Pattern.compile(QUOTED + "|\\\\(.)");

    private final RememberedFlags flags = include(new RememberedFlags());
    private final ReportFlags reporting = include(new ReportFlags());

    private BootDefaults() {
        super("");
    }

    /** Returns the options that the file below {@code root} gives, if there is one. */
    static Optional<BootDefaults> read(Path root) throws IOException {
        Path file = root.resolve(PATH.substring(1));
        if (!Files.isRegularFile(file)) {
            return Optional.empty();
        }
        BootDefaults defaults = new BootDefaults();
        CommandSpec syntax = CommandSpec.create();
        defaults.declareIn(syntax);
        try {
            new CommandLine(syntax)
                    .setExpandAtFiles(false)
                    .setOverwrittenOptionsAllowed(true)
                    .parseArgs(words(new String(Files.readAllBytes(file), StandardCharsets.UTF_8))
                            .toArray(String[]::new));
            defaults.readValues();
            // Some values are checked only when they are used, and a fault must name this file.
            defaults.flags.addTo(SetupOptions.defaults());
        } catch (ParameterException | UsageException e) {
            throw Code.OPTION_INVALID.refusal(
                    PATH, String.valueOf(e.getMessage()), "correct CDIGEN_OPTIONS or CDIGEN_WAIT");
        }
        return Optional.of(defaults);
    }

    RememberedFlags flags() {
        return flags;
    }

    /** Returns whether a warning is to keep the spec from being refreshed. */
    boolean isStrict() {
        return reporting.isStrict();
    }

    public static List<String> words(String text) {
        List<String> words = new ArrayList<>();
        variable("CDIGEN_WAIT", text).ifPresent(time -> words.add("--wait=" + time));
        WORD.matcher(variable("CDIGEN_OPTIONS", text).orElse(""))
                .results()
                .forEach(word -> words.add(
                        PIECE.matcher(word.group()).replaceAll(piece -> Matcher.quoteReplacement(content(piece)))));
        return words;
    }

    /** Quotes around the whole value go; any within it stay, and hold words together. */
    private static Optional<String> variable(String name, String text) {
        return text.lines()
                .filter(line -> !line.stripLeading().startsWith("#"))
                .collect(Collectors.joining("\n"))
                .replace("\\\n", "")
                .lines()
                .map(line -> line.split("=", 2))
                .filter(pair -> pair.length == 2 && pair[0].strip().equals(name))
                .map(pair -> pair[1].strip())
                .reduce((earlier, later) -> later)
                .map(value -> {
                    Matcher quoted = WHOLLY_QUOTED.matcher(value);
                    return quoted.matches() ? content(quoted) : unescaped(value);
                });
    }

    private static String content(MatchResult piece) {
        if (piece.group(1) != null) {
            return unescaped(piece.group(1));
        }
        return piece.group(2) != null ? piece.group(2) : piece.group(3);
    }

    private static String unescaped(String text) {
        return text.replaceAll("\\\\(.)", "$1");
    }
}
