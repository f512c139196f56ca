package dev.cdigen.internal.engine;

import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.text.EnvironmentFile;
import dev.cdigen.internal.text.SyntaxException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a daemon's unit, its drop-ins and its environment files say about how it is started. They are read by the rules of
 * systemd.unit(5), systemd.syntax(7), systemd.service(5) and systemd.exec(5) in systemd 252.
 */
final class ServiceUnit {
    private static final String SUFFIX = ".service";
    private static final HostPath LOCAL = HostPath.of("/etc/systemd/system");

    /** An earlier directory wins. */
    private static final List<HostPath> SYSTEM_DIRECTORIES = Stream.of(
                    "/etc/systemd/system.control",
                    "/run/systemd/system.control",
                    "/run/systemd/transient",
                    "/run/systemd/generator.early",
                    LOCAL.toString(),
                    "/etc/systemd/system.attached",
                    "/run/systemd/system",
                    "/run/systemd/system.attached",
                    "/run/systemd/generator",
                    "/usr/local/lib/systemd/system",
                    "/usr/lib/systemd/system",
                    "/lib/systemd/system",
                    "/run/systemd/generator.late")
            .map(HostPath::of)
            .toList();

    /** Relative ones start at the user's home. */
    private static final List<String> USER_DIRECTORIES = List.of(
            ".config/systemd/user",
            "/etc/systemd/user",
            "/run/systemd/user",
            ".local/share/systemd/user",
            "/usr/local/lib/systemd/user",
            "/usr/lib/systemd/user");

    private static final Pattern ESCAPE = Pattern.compile("\\\\(?:x(\\p{XDigit}{2})|.)");
    private static final Pattern SPECIFIER = Pattern.compile("%(.)");
    private static final Pattern VARIABLE = Pattern.compile("\\$(?:\\$|\\{(\\w+)})");

    private final String service;
    private final VisibleHost host;
    private final Optional<User> user;

    /** In the order of loading. */
    private final Map<HostPath, String> files;

    private final Launch launch;

    private ServiceUnit(String service, VisibleHost host, Optional<User> user, Map<HostPath, String> files)
            throws IOException {
        this.service = service;
        this.host = host;
        this.user = user;
        this.files = files;
        Map<String, String> environment = environment();
        String directory = values("WorkingDirectory").stream().reduce("/", (earlier, later) -> later);
        this.launch = new Launch(
                service + SUFFIX,
                command(environment),
                environment,
                HostPath.ROOT.resolve(directory.replaceFirst("^-", "")));
    }

    static ServiceUnit read(String service, Installation installation) throws IOException {
        return read(service, installation.host(), installation.user());
    }

    /** Reads a user's unit, or else the system's. One that does not exist has no command. */
    static ServiceUnit read(String service, VisibleHost host, Optional<User> user) throws IOException {
        List<HostPath> directories = directories(user);
        Map<HostPath, String> files = new LinkedHashMap<>();
        for (HostPath directory : directories) {
            HostPath unit = directory.append(service + SUFFIX);
            // A unit that is masked with a link to /dev/null hides those after it.
            if (files.isEmpty() && host.peekEntry(unit).isPresent()) {
                files.put(unit, host.peekText(unit));
            }
        }
        Map<String, HostPath> dropIns = new TreeMap<>();
        for (String name : dropInDirectoryNames(service)) {
            for (HostPath directory : directories) {
                host.peekList(directory.append(name)).stream()
                        .filter(file -> file.endsWith(".conf") && !file.startsWith("."))
                        .forEach(file -> dropIns.putIfAbsent(file, directory.append(name + "/" + file)));
            }
        }
        for (HostPath dropIn : dropIns.values()) {
            files.put(dropIn, host.peekText(dropIn));
        }
        return new ServiceUnit(service, host, user, files);
    }

    /** Returns the names of the system's services, sorted. */
    static List<String> names(VisibleHost host) throws IOException {
        TreeSet<String> names = new TreeSet<>();
        for (HostPath directory : SYSTEM_DIRECTORIES) {
            host.peekList(directory).stream()
                    .filter(name -> name.endsWith(SUFFIX))
                    .forEach(name -> names.add(name.substring(0, name.length() - SUFFIX.length())));
        }
        return List.copyOf(names);
    }

    Launch launch() {
        return launch;
    }

    ProgramPath path() {
        return launch.path();
    }

    private static List<HostPath> directories(Optional<User> user) {
        return user.map(owner ->
                        USER_DIRECTORIES.stream().map(owner.home()::resolve).toList())
                .orElse(SYSTEM_DIRECTORIES);
    }

    /** For {@code a-b}, these are {@code a-b.service.d}, {@code a-.service.d} and {@code service.d}. */
    private static List<String> dropInDirectoryNames(String service) {
        List<String> names = new ArrayList<>(List.of(service + SUFFIX + ".d"));
        for (int dash = service.lastIndexOf('-'); dash > 0; dash = service.lastIndexOf('-', dash - 1)) {
            names.add(service.substring(0, dash + 1) + SUFFIX + ".d");
        }
        names.add("service.d");
        return names;
    }

    /** An environment file wins over {@code Environment}, wherever it is named. */
    private Map<String, String> environment() throws IOException {
        Map<String, String> variables = new HashMap<>();
        for (String line : values("Environment")) {
            words(line).stream()
                    .map(word -> word.split("=", 2))
                    .filter(parts -> parts.length == 2)
                    .forEach(parts -> variables.put(parts[0], parts[1]));
        }
        for (String pattern : values("EnvironmentFile")) {
            host.attempt(() -> variablesIn(HostPath.ROOT.resolve(pattern.replaceFirst("^-", ""))))
                    .ifPresent(variables::putAll);
        }
        values("UnsetEnvironment").forEach(line -> words(line).forEach(variables::remove));
        return variables;
    }

    private Map<String, String> variablesIn(HostPath pattern) throws IOException {
        Map<String, String> variables = new HashMap<>();
        for (HostPath file : host.tree().glob(pattern)) {
            variables.putAll(EnvironmentFile.asSystemdReads(
                    host.tree().textWithByteOrderMark(file).orElse("")));
        }
        return variables;
    }

    private List<String> command(Map<String, String> environment) {
        String line = values("ExecStart").stream().reduce("", (earlier, later) -> later);
        List<String> command = expanded(words(line.replaceFirst("^[-@:+!]+", "")), environment);
        boolean isScript = command.size() > 2
                && command.get(0).matches("(.*/)?(ba|da)?sh")
                && command.get(1).equals("-c");
        return isScript ? expanded(split(command.get(2).replaceFirst("^\\s*exec\\s", "")), environment) : command;
    }

    /** {@code $NAME} as a word of its own gives any number of arguments. {@code ${NAME}} stays within its word. */
    private static List<String> expanded(List<String> words, Map<String, String> environment) {
        List<String> arguments = new ArrayList<>();
        for (String word : words) {
            if (word.matches("\\$\\w+")) {
                arguments.addAll(split(environment.getOrDefault(word.substring(1), "")));
            } else {
                arguments.add(VARIABLE.matcher(word)
                        .replaceAll(use -> Matcher.quoteReplacement(
                                use.group(1) == null ? "$" : environment.getOrDefault(use.group(1), ""))));
            }
        }
        return arguments;
    }

    /** Returns the values of a setting of {@code [Service]}, of which an empty one clears those before it. */
    private List<String> values(String setting) {
        List<String> values = new ArrayList<>();
        for (String text : files.values()) {
            boolean inService = false;
            for (String line : lines(text)) {
                inService = line.startsWith("[") ? line.equals("[Service]") : inService;
                String[] parts = line.split("\\h*=\\h*", 2);
                if (inService && parts.length == 2 && parts[0].equals(setting)) {
                    if (parts[1].isEmpty()) {
                        values.clear();
                    } else {
                        values.add(withSpecifiers(parts[1]));
                    }
                }
            }
        }
        return values;
    }

    /** A comment goes first, so it neither continues nor ends a line that does. */
    private static List<String> lines(String text) {
        return text.lines()
                .filter(line -> !line.strip().startsWith("#") && !line.strip().startsWith(";"))
                .collect(Collectors.joining("\n", "", "\n"))
                .replaceAll("(?<!\\\\)((?:\\\\\\\\)*+)\\\\\n", "$1 ")
                .lines()
                .map(String::strip)
                .toList();
    }

    private String withSpecifiers(String value) {
        return SPECIFIER
                .matcher(value)
                .replaceAll(specifier -> Matcher.quoteReplacement(
                        switch (specifier.group(1)) {
                            case "%" -> "%";
                            case "E" ->
                                user.map(owner -> owner.home() + "/.config").orElse("/etc");
                            case "h" ->
                                user.map(owner -> owner.home().toString()).orElse("/root");
                            case "n" -> service + SUFFIX;
                            case "N", "p" -> service;
                            case "t" ->
                                user.map(owner -> "/run/user/" + owner.uid()).orElse("/run");
                            default -> specifier.group();
                        }));
    }

    /** Splits a line of the unit, in which C's escapes count too. */
    private static List<String> words(String line) {
        return split(ESCAPE.matcher(line)
                .replaceAll(escape -> Matcher.quoteReplacement(
                        switch (escape.group()) {
                            case "\\s" -> "\\ ";
                            case "\\t" -> "\\\t";
                            default ->
                                escape.group(1) == null
                                        ? escape.group()
                                        : "\\" + (char) Integer.parseInt(escape.group(1), 16);
                        })));
    }

    private static List<String> split(String text) {
        try {
            return EnvironmentFile.words(text, 1);
        } catch (SyntaxException systemdIgnoresTheLine) {
            return List.of();
        }
    }
}
