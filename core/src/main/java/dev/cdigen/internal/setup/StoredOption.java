package dev.cdigen.internal.setup;

import dev.cdigen.discover.Capability;
import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.discover.ExtraMount;
import dev.cdigen.discover.Mode;
import dev.cdigen.finding.Option;
import dev.cdigen.generate.DeviceNaming;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.generate.Loader;
import dev.cdigen.internal.text.Quoted;
import dev.cdigen.spec.CdiVersion;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * One of generating's options, as the words in which it is remembered.
 *
 * @param key its name in the record, which never changes
 * @param writer throws {@link IllegalArgumentException} for words that {@code reader} cannot have given
 */
record StoredOption(
        String key,
        Option option,
        Function<GenerateOptions, List<String>> reader,
        BiFunction<GenerateOptions, List<String>, GenerateOptions> writer) {

    /** Every option of {@link GenerateOptions} and {@link DiscoverOptions}. */
    static final List<StoredOption> ALL = List.of(
            single(
                    "loader",
                    Option.LOADER,
                    all -> word(all.loader()),
                    (all, word) -> all.withLoader(constant(Loader.values(), word))),
            single(
                    "cdiVersion",
                    Option.MAX_VERSION,
                    all -> word(all.maxVersion()),
                    (all, word) -> all.withMaxVersion(constant(CdiVersion.values(), word))),
            single("vendor", Option.VENDOR, GenerateOptions::vendor, GenerateOptions::withVendor),
            single("class", Option.DEVICE_CLASS, GenerateOptions::deviceClass, GenerateOptions::withDeviceClass),
            new StoredOption(
                    "naming",
                    Option.NAMING,
                    all -> words(all.naming()),
                    (all, words) -> all.withNaming(constants(DeviceNaming.values(), words))),
            single(
                    "allDevice",
                    Option.ALL_DEVICE,
                    all -> word(all.allDevice()),
                    (all, word) -> all.withAllDevice(flag(word))),
            new StoredOption("env", Option.ENV, GenerateOptions::env, GenerateOptions::withEnv),
            optional("hookPath", Option.HOOK_PATH, GenerateOptions::hookPath, GenerateOptions::withHookPath),
            optional(
                    "ldconfigPath",
                    Option.LDCONFIG_PATH,
                    GenerateOptions::ldconfigPath,
                    GenerateOptions::withLdconfigPath),
            optional(
                    "preparedDirectory",
                    Option.PREPARED_DIRECTORY,
                    GenerateOptions::preparedDirectory,
                    GenerateOptions::withPreparedDirectory),
            discovery(
                    "mode",
                    Option.MODE,
                    host -> words(List.of(host.mode())),
                    (host, words) -> host.withMode(constant(Mode.values(), only(words)))),
            discovery(
                    "driverRoot",
                    Option.DRIVER_ROOT,
                    host -> List.of(host.driverRoot()),
                    (host, words) -> host.withDriverRoot(only(words))),
            discovery(
                    "devRoot",
                    Option.DEV_ROOT,
                    host -> host.devRoot().stream().toList(),
                    (host, words) -> words.isEmpty() ? host : host.withDevRoot(only(words))),
            discovery("csvFiles", Option.CSV_FILES, DiscoverOptions::csvFiles, DiscoverOptions::withCsvFiles),
            discovery(
                    "csvIgnorePatterns",
                    Option.CSV_IGNORE_PATTERNS,
                    DiscoverOptions::csvIgnorePatterns,
                    DiscoverOptions::withCsvIgnorePatterns),
            discovery("excludes", Option.EXCLUDES, DiscoverOptions::excludes, DiscoverOptions::withExcludes),
            discovery(
                    "librarySearchPaths",
                    Option.LIBRARY_SEARCH_PATHS,
                    DiscoverOptions::librarySearchPaths,
                    DiscoverOptions::withLibrarySearchPaths),
            discovery(
                    "configSearchPaths",
                    Option.CONFIG_SEARCH_PATHS,
                    DiscoverOptions::configSearchPaths,
                    DiscoverOptions::withConfigSearchPaths),
            discovery(
                    "capabilities",
                    Option.CAPABILITIES,
                    host -> words(new TreeSet<>(host.capabilities())),
                    (host, words) -> host.withCapabilities(constants(Capability.values(), words))),
            discovery(
                    "compat32",
                    Option.COMPAT32,
                    host -> List.of(word(host.compat32())),
                    (host, words) -> host.withCompat32(flag(only(words)))),
            discovery("deviceIds", Option.DEVICE_IDS, DiscoverOptions::deviceIds, DiscoverOptions::withDeviceIds),
            discovery(
                    "mounts",
                    Option.MOUNTS,
                    host -> mountPairs(host, false),
                    (host, words) -> withMounts(host, words, mount -> mount)),
            discovery(
                    "optionalMounts",
                    Option.OPTIONAL_MOUNT,
                    host -> mountPairs(host, true),
                    (host, words) -> withMounts(host, words, ExtraMount::optional)),
            discovery("pathMap", Option.PATH_MAP, StoredOption::pathPairs, StoredOption::withPathMap),
            discovery(
                    "waitMillis",
                    Option.PATIENCE,
                    host -> List.of(word(host.waitTimeout().toMillis())),
                    (host, words) -> host.withPatience(Duration.ofMillis(Long.parseLong(only(words))))));

    /** Returns the words as this release would write them, or throws as {@link #writer} does. */
    List<String> requireValid(List<String> words) {
        return reader.apply(writer.apply(GenerateOptions.defaults(), words));
    }

    private static StoredOption single(
            String key,
            Option option,
            Function<GenerateOptions, String> reader,
            BiFunction<GenerateOptions, String, GenerateOptions> writer) {
        return new StoredOption(key, option, reader.andThen(List::of), (all, words) -> writer.apply(all, only(words)));
    }

    private static StoredOption optional(
            String key,
            Option option,
            Function<GenerateOptions, Optional<String>> reader,
            BiFunction<GenerateOptions, String, GenerateOptions> writer) {
        return new StoredOption(
                key,
                option,
                all -> reader.apply(all).stream().toList(),
                (all, words) -> words.isEmpty() ? all : writer.apply(all, only(words)));
    }

    private static StoredOption discovery(
            String key,
            Option option,
            Function<DiscoverOptions, List<String>> reader,
            BiFunction<DiscoverOptions, List<String>, DiscoverOptions> writer) {
        return new StoredOption(
                key,
                option,
                reader.compose(GenerateOptions::discovery),
                (all, words) -> all.withDiscovery(writer.apply(all.discovery(), words)));
    }

    /** Each mount is two words: its path on the host, and that in the container or an empty word. */
    private static List<String> mountPairs(DiscoverOptions host, boolean optional) {
        return host.mounts().stream()
                .filter(mount -> mount.isOptional() == optional)
                .flatMap(mount ->
                        Stream.of(mount.hostPath(), mount.containerPath().orElse("")))
                .toList();
    }

    private static DiscoverOptions withMounts(
            DiscoverOptions host, List<String> words, UnaryOperator<ExtraMount> kind) {
        List<ExtraMount> mounts = new ArrayList<>(host.mounts());
        forEachPair(
                words,
                (from, to) -> mounts.add(kind.apply(
                        to.isEmpty() ? ExtraMount.of(from) : ExtraMount.of(from).at(to))));
        return host.withMounts(mounts);
    }

    private static List<String> pathPairs(DiscoverOptions host) {
        return host.pathMap().entrySet().stream()
                .flatMap(pair -> Stream.of(pair.getKey(), pair.getValue()))
                .toList();
    }

    private static DiscoverOptions withPathMap(DiscoverOptions host, List<String> words) {
        Map<String, String> map = new HashMap<>();
        forEachPair(words, map::put);
        return host.withPathMap(map);
    }

    private static void forEachPair(List<String> words, BiConsumer<String, String> action) {
        if (words.size() % 2 != 0) {
            throw new IllegalArgumentException("pairs of paths are needed");
        }
        for (int i = 0; i < words.size(); i += 2) {
            action.accept(words.get(i), words.get(i + 1));
        }
    }

    private static String only(List<String> words) {
        if (words.size() != 1) {
            throw new IllegalArgumentException("one value is needed");
        }
        return words.get(0);
    }

    private static String word(Object value) {
        return value.toString().toLowerCase(Locale.ROOT);
    }

    private static List<String> words(Collection<?> values) {
        return values.stream().map(StoredOption::word).toList();
    }

    private static boolean flag(String word) {
        return constant(new Boolean[] {true, false}, word);
    }

    private static <T> T constant(T[] known, String word) {
        return Stream.of(known)
                .filter(constant -> word(constant).equals(word))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(Quoted.of(word) + " is not known"));
    }

    private static <T> List<T> constants(T[] known, List<String> words) {
        return words.stream().map(word -> constant(known, word)).toList();
    }
}
