package dev.cdigen.internal.engine;

import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.VisibleHost;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What a daemon's systemd unit and its drop-ins say about how it is started. Environment files are not read. */
final class ServiceUnit {
    private static final List<HostPath> SYSTEM_DIRECTORIES = Stream.of("/etc", "/run", "/usr/lib", "/lib")
            .map(prefix -> HostPath.of(prefix + "/systemd/system"))
            .toList();
    private static final Pattern WORD = Pattern.compile("(?:\"[^\"]*\"|'[^']*'|[^\\s\"']+)++");

    private final Optional<User> user;
    private final HostPath dropInDirectory;

    /** In the order of loading. */
    private final Map<HostPath, String> files;

    private ServiceUnit(Optional<User> user, HostPath dropInDirectory, Map<HostPath, String> files) {
        this.user = user;
        this.dropInDirectory = dropInDirectory;
        this.files = files;
    }

    static ServiceUnit read(String service, Installation installation) throws IOException {
        VisibleHost host = installation.host();
        String unit = service + ".service";
        List<HostPath> directories = installation
                .user()
                .map(user -> List.of(user.home().append(".config/systemd/user")))
                .orElse(SYSTEM_DIRECTORIES);
        Map<HostPath, String> files = new LinkedHashMap<>();
        Map<String, HostPath> dropIns = new TreeMap<>();
        for (HostPath directory : directories) {
            if (files.isEmpty() && host.peek(directory.append(unit)).isPresent()) {
                files.put(directory.append(unit), host.peekText(directory.append(unit)));
            }
            for (String name : host.peekList(directory.append(unit + ".d"))) {
                if (name.endsWith(".conf")) {
                    dropIns.putIfAbsent(name, directory.append(unit + ".d/" + name));
                }
            }
        }
        for (HostPath dropIn : dropIns.values()) {
            files.put(dropIn, host.peekText(dropIn));
        }
        return new ServiceUnit(installation.user(), directories.get(0).append(unit + ".d"), files);
    }

    HostPath dropInDirectory() {
        return dropInDirectory;
    }

    /** Returns the unit as it would be without one of its files. */
    ServiceUnit without(HostPath file) {
        Map<HostPath, String> others = new LinkedHashMap<>(files);
        others.remove(file);
        return new ServiceUnit(user, dropInDirectory, others);
    }

    boolean hasFlag(String flag) {
        return command().contains(flag);
    }

    /** Returns the file that a flag names on the daemon's command line. */
    Optional<HostPath> fileAfter(String flag) {
        return command().stream()
                .dropWhile(word -> !word.equals(flag))
                .skip(1)
                .findFirst()
                .filter(path -> path.startsWith("/"))
                .map(HostPath::of);
    }

    /** Returns the daemon's {@code PATH} as the unit spells it. */
    String pathText() {
        return assignments("Environment").stream()
                .filter(word -> word.startsWith("PATH="))
                .map(word -> word.substring("PATH=".length()))
                .reduce(ProgramPath.USUAL_TEXT + ":/snap/bin", (earlier, later) -> later);
    }

    ProgramPath path() {
        String home = user.map(owner -> owner.home().toString()).orElse("/root");
        return ProgramPath.parse(pathText().replace("%h", home));
    }

    private List<String> command() {
        return assignments("ExecStart").stream()
                .flatMap(word -> Stream.of(word.split("=", 2)))
                .toList();
    }

    /** Returns the words of a setting's lines, of which an empty one clears those before it. */
    private List<String> assignments(String setting) {
        List<String> words = new ArrayList<>();
        String text = String.join("\n", files.values()).replaceAll("\\\\\\R", " ");
        Matcher line = Pattern.compile("(?m)^\\h*" + setting + "\\h*=(.*)").matcher(text);
        while (line.find()) {
            if (line.group(1).isBlank()) {
                words.clear();
            }
            WORD.matcher(line.group(1))
                    .results()
                    .forEach(word -> words.add(word.group().replaceAll("[\"']", "")));
        }
        return words;
    }
}
