package dev.cdigen.doctor;

import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.discover.ExtraMount;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Spells the {@code cdi generate} command that reads the host as the doctor was told to. */
record GenerateLine(DiscoverOptions options) {
    private static final Pattern PLAIN_WORD = Pattern.compile("[\\w@%+=:,./-]+");

    /** Returns the command, ready for a shell. */
    String writing(String output) {
        DiscoverOptions usual = DiscoverOptions.defaults();
        List<String> words = new ArrayList<>(List.of("cdi", "generate"));
        if (options.mode() != usual.mode()) {
            Collections.addAll(words, "--mode", word(options.mode()));
        }
        if (!options.driverRoot().equals(usual.driverRoot())) {
            Collections.addAll(words, "--driver-root", options.driverRoot());
        }
        repeat(words, "--dev-root", options.devRoot().stream().toList());
        repeat(words, "--csv.file", options.csvFiles());
        repeat(words, "--csv.ignore-pattern", options.csvIgnorePatterns());
        repeat(words, "--library-search-path", options.librarySearchPaths());
        repeat(words, "--config-search-path", options.configSearchPaths());
        if (!options.capabilities().equals(usual.capabilities())) {
            Collections.addAll(
                    words,
                    "--capabilities",
                    options.capabilities().stream()
                            .sorted()
                            .map(GenerateLine::word)
                            .collect(Collectors.joining(",")));
        }
        repeat(words, "--device-id", options.deviceIds());
        for (ExtraMount mount : options.mounts()) {
            Collections.addAll(
                    words,
                    mount.isOptional() ? "--optional-mount" : "--mount",
                    mount.hostPath()
                            + mount.containerPath().map(path -> ":" + path).orElse(""));
        }
        options.pathMap().forEach((from, to) -> Collections.addAll(words, "--map-path", from + "=" + to));
        Collections.addAll(words, "--output", output);
        return words.stream().map(GenerateLine::quoted).collect(Collectors.joining(" "));
    }

    static String quoted(String word) {
        return PLAIN_WORD.matcher(word).matches() ? word : "'" + word.replace("'", "'\\''") + "'";
    }

    private static void repeat(List<String> words, String flag, List<String> values) {
        values.forEach(value -> Collections.addAll(words, flag, value));
    }

    private static String word(Enum<?> choice) {
        return choice.name().toLowerCase(Locale.ROOT);
    }
}
