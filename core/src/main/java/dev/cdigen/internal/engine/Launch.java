package dev.cdigen.internal.engine;

import dev.cdigen.internal.host.HostPath;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * How a daemon is started, according to its process or its unit. A flag is named without its dashes, since Go programs
 * take one or two.
 *
 * @param place the process or unit, for a message
 * @param command the program and its arguments; empty if nothing is known to start it
 * @param directory its working directory
 */
public record Launch(String place, List<String> command, Map<String, String> environment, HostPath directory) {
    /** The PATH of a service whose unit sets none. */
    static final String USUAL_PATH = ProgramPath.USUAL_TEXT + ":/snap/bin";

    /** Returns the directories in which it looks for a program. */
    public ProgramPath path() {
        return ProgramPath.parse(environment.getOrDefault("PATH", USUAL_PATH));
    }

    /** Returns the file name of its program; empty if there is no command. */
    String programName() {
        return command.isEmpty() ? "" : directory.resolve(command.get(0)).name();
    }

    Launch withEnvironment(Map<String, String> other) {
        return new Launch(place, command, other, directory);
    }

    /** Returns the value of each use of a flag that has these names, in order. */
    List<String> values(String... names) {
        List<String> values = new ArrayList<>();
        for (int i = 0; i < command.size(); i++) {
            String[] parts = command.get(i).split("=", 2);
            if (isFlag(parts[0], names) && (parts.length > 1 || i + 1 < command.size())) {
                values.add(parts.length > 1 ? parts[1] : command.get(++i));
            }
        }
        return values;
    }

    /** Returns the last value of a flag, which is the one that counts. */
    Optional<String> value(String... names) {
        return values(names).stream().reduce((earlier, later) -> later);
    }

    /** Returns the file that a flag names. */
    Optional<HostPath> file(String... names) {
        return value(names).filter(path -> !path.isEmpty()).map(directory::resolve);
    }

    /** Returns what a flag that needs no value is set to, if it is given. */
    Optional<Boolean> toggle(String name) {
        return command.stream()
                .map(word -> word.split("=", 2))
                .filter(parts -> isFlag(parts[0], name))
                .map(parts -> parts.length == 1 || isTrue(parts[1]))
                .reduce((earlier, later) -> later);
    }

    /** Returns whether Go's {@code strconv.ParseBool} reads the text as true. */
    static boolean isTrue(String text) {
        return text.matches("1|t|T|true|True|TRUE");
    }

    private static boolean isFlag(String word, String... names) {
        return word.startsWith("-") && List.of(names).contains(word.replaceFirst("--?", ""));
    }

    /** Leaves the arguments and variables out, since they may hold a token. */
    @Override
    public String toString() {
        return place;
    }
}
