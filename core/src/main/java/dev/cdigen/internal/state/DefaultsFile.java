package dev.cdigen.internal.state;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Tree;
import dev.cdigen.internal.option.Codec.Arity;
import dev.cdigen.internal.option.Key;
import dev.cdigen.internal.option.OptionValues;
import dev.cdigen.internal.text.EnvironmentFile;
import dev.cdigen.internal.text.EnvironmentFile.Assignment;
import dev.cdigen.internal.text.Quoted;
import dev.cdigen.internal.text.SyntaxException;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The options in {@code /etc/default/cdigen}. They count for setup, refresh and the doctor while they are there, and are
 * never remembered.
 *
 * @param options none if the file is missing or has an error
 * @param isStrict whether a warning is to keep the command from refreshing the spec
 * @param findings what is wrong with the file
 */
public record DefaultsFile(OptionValues options, boolean isStrict, List<Finding> findings) {
    public static final HostPath PATH = HostPath.of("/etc/default/cdigen");
    public static final DefaultsFile NONE = new DefaultsFile(OptionValues.NONE, false, List.of());

    private static final String OPTIONS = "CDIGEN_OPTIONS";
    private static final String WAIT = "CDIGEN_WAIT";

    /** Reaches the device plugin through systemd alone. */
    private static final String PLUGIN_OPTIONS = "CDIGEN_PLUGIN_OPTIONS";

    private static final List<String> VARIABLES = List.of(OPTIONS, WAIT, PLUGIN_OPTIONS);
    private static final String STRICT = "--strict";

    /** The flags of generating that change no spec's meaning. Engines read JSON just as well as YAML. */
    private static final Set<String> FORMAT_FLAGS = Set.of("--format", "--output-format");

    private static final Set<String> REPORT_FLAGS = Set.of(STRICT, "--json", "--quiet", "--debug", "-d");

    /** Reads the file for a run that takes its options from here. */
    public static DefaultsFile read(Tree host) throws IOException {
        return read(host, List.of(PLUGIN_OPTIONS));
    }

    /** Reads the file of a host that was not set up, where systemd hands every variable to the boot unit's command. */
    public static DefaultsFile readWithoutSetup(Tree host) throws IOException {
        return read(host, VARIABLES);
    }

    private static DefaultsFile read(Tree host, List<String> readBySystemd) throws IOException {
        try {
            Optional<String> text = host.textWithByteOrderMark(PATH);
            return text.isEmpty() ? NONE : parse(text.get(), readBySystemd);
        } catch (SyntaxException e) {
            Finding fault = Code.OPTION_INVALID.at(PATH + ":" + e.line(), e.problem(), "correct that line");
            return new DefaultsFile(OptionValues.NONE, false, List.of(fault));
        } catch (CdiException tooLarge) {
            return new DefaultsFile(OptionValues.NONE, false, tooLarge.findings());
        }
    }

    private static DefaultsFile parse(String text, List<String> readBySystemd) throws SyntaxException {
        Map<String, Assignment> last = new LinkedHashMap<>();
        for (Assignment assignment : EnvironmentFile.parse(text)) {
            String name = assignment.name();
            if (!VARIABLES.contains(name) && name.toUpperCase(Locale.ROOT).startsWith("CDIGEN")) {
                throw new SyntaxException(assignment.line(), name + " is none of " + String.join(", ", VARIABLES));
            }
            last.put(name, assignment);
        }
        List<Finding> skipped = last.values().stream()
                .filter(assignment -> assignment.systemdSkips() && readBySystemd.contains(assignment.name()))
                .map(DefaultsFile::skippedBySystemd)
                .toList();
        Arguments arguments = new Arguments();
        Assignment wait = last.get(WAIT);
        if (wait != null && !wait.value().isEmpty()) {
            arguments.read(List.of(Key.WAIT_TIMEOUT.option().flag(), wait.value()), wait.line());
        }
        Assignment options = last.get(OPTIONS);
        if (options != null) {
            arguments.read(EnvironmentFile.words(options.value(), options.line()), options.line());
        }
        return new DefaultsFile(arguments.values, arguments.isStrict, skipped);
    }

    private static Finding skippedBySystemd(Assignment assignment) {
        return Findings.asWarning(Code.OPTION_INVALID.at(
                PATH + ":" + assignment.line(),
                "systemd skips this line, so " + assignment.name() + " has no effect",
                "start it with the name, with no export or byte-order mark before that"));
    }

    /** Reads flags by the table of options. Of a flag that takes one value, the last use counts. */
    private static final class Arguments {
        private OptionValues values = OptionValues.NONE;
        private boolean isStrict;

        void read(List<String> arguments, int line) throws SyntaxException {
            Map<Key<?>, List<String>> operands = new LinkedHashMap<>();
            Deque<String> words = new ArrayDeque<>(arguments);
            try {
                while (!words.isEmpty()) {
                    readFlag(words, operands);
                }
                operands.forEach((key, given) -> values = values.withOperands(key, given));
                values.requireAbsolutePaths();
            } catch (IllegalArgumentException e) {
                throw new SyntaxException(line, String.valueOf(e.getMessage()));
            } catch (CdiException relative) {
                throw new SyntaxException(line, relative.findings().get(0).message());
            }
        }

        private void readFlag(Deque<String> words, Map<Key<?>, List<String>> operands) {
            String[] parts = words.remove().split("=", 2);
            String flag = parts[0];
            Optional<String> attached = parts.length == 2 ? Optional.of(parts[1]) : Optional.empty();
            if (REPORT_FLAGS.contains(flag)) {
                isStrict = flag.equals(STRICT) ? !attached.orElse("").equalsIgnoreCase("false") : isStrict;
            } else if (FORMAT_FLAGS.contains(flag)) {
                operand(flag, attached, words);
            } else {
                Key<?> key = keyOf(flag)
                        .orElseThrow(
                                () -> new IllegalArgumentException(Quoted.of(flag) + " is not an option of a spec"));
                Arity arity = key.codec().arity();
                String operand = arity == Arity.SWITCH ? attached.orElse("true") : operand(flag, attached, words);
                List<String> given = operands.computeIfAbsent(key, unused -> new ArrayList<>());
                if (arity != Arity.REPEATED && arity != Arity.LISTED) {
                    given.clear();
                }
                if (arity == Arity.LISTED && operand.replace(",", "").isEmpty()) {
                    throw new IllegalArgumentException(flag + " needs a value");
                }
                given.addAll(arity == Arity.LISTED ? List.of(operand.split(",", 0)) : List.of(operand));
            }
        }

        private static String operand(String flag, Optional<String> attached, Deque<String> words) {
            if (attached.isEmpty() && (words.isEmpty() || words.element().startsWith("--"))) {
                throw new IllegalArgumentException(flag + " needs a value");
            }
            return attached.orElseGet(words::remove);
        }

        private static Optional<Key<?>> keyOf(String flag) {
            return Key.all().stream()
                    .filter(key -> key.shapesSpec() || key.equals(Key.NVIDIA_SMI))
                    .filter(key -> key.flags().contains(flag))
                    .findFirst();
        }
    }
}
