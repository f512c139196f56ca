package dev.cdigen.internal.setup;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Option;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.internal.text.Quoted;
import java.util.Collection;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * Some of generating's options. Unlike {@link GenerateOptions}, it tells an option that was set to its default from one
 * that was left open.
 *
 * @param words the value of each {@link StoredOption} that is set
 */
public record SpecChoices(Map<Option, List<String>> words) {
    public static final SpecChoices NONE = new SpecChoices(Map.of());

    /** Those that may start at the working directory when they are not remembered. */
    private static final Set<Option> PATHS = Set.of(
            Option.CONFIG_SEARCH_PATHS,
            Option.CSV_FILES,
            Option.DEV_ROOT,
            Option.DRIVER_ROOT,
            Option.LIBRARY_SEARCH_PATHS,
            Option.MOUNTS,
            Option.OPTIONAL_MOUNT);

    /** Takes the options that differ from their defaults, and those that are {@code named}. */
    public static SpecChoices of(GenerateOptions options, Collection<Option> named) {
        Map<Option, List<String>> words = new EnumMap<>(Option.class);
        for (StoredOption stored : StoredOption.ALL) {
            List<String> value = stored.reader().apply(options);
            if (named.contains(stored.option()) || !value.equals(stored.reader().apply(GenerateOptions.defaults()))) {
                words.put(stored.option(), value);
            }
        }
        return new SpecChoices(words);
    }

    /** Returns both, with {@code later} winning wherever both set an option. */
    public SpecChoices then(SpecChoices later) {
        Map<Option, List<String>> both = new HashMap<>(words);
        both.putAll(later.words);
        return new SpecChoices(both);
    }

    boolean sets(Option option) {
        return words.containsKey(option);
    }

    public GenerateOptions toOptions() {
        GenerateOptions options = GenerateOptions.defaults();
        for (StoredOption stored : StoredOption.ALL) {
            List<String> value = words.get(stored.option());
            options = value == null ? options : stored.writer().apply(options, value);
        }
        return options;
    }

    /** Refuses a path that would mean something else at boot. */
    void requireWholePaths() {
        for (Option option : new TreeSet<>(PATHS)) {
            for (String path : words.getOrDefault(option, List.of())) {
                if (!path.isEmpty() && !path.startsWith("/")) {
                    throw Code.OPTION_INVALID.refusal(
                            option,
                            Quoted.of(path) + " is not an absolute path",
                            "give one, as it is used again at boot");
                }
            }
        }
    }
}
