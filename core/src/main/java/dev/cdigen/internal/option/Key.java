package dev.cdigen.internal.option;

import static dev.cdigen.internal.option.Codec.NAMES;
import static dev.cdigen.internal.option.Codec.PATH;
import static dev.cdigen.internal.option.Codec.PATHS;
import static dev.cdigen.internal.option.Codec.TEXT;
import static dev.cdigen.internal.option.Codec.TEXTS;
import static dev.cdigen.internal.option.Codec.choice;
import static dev.cdigen.internal.option.Codec.toggle;
import static java.util.Objects.requireNonNull;

import dev.cdigen.discover.Capability;
import dev.cdigen.discover.ExtraMount;
import dev.cdigen.discover.Mode;
import dev.cdigen.finding.Option;
import dev.cdigen.generate.DeviceNaming;
import dev.cdigen.generate.Loader;
import dev.cdigen.spec.CdiVersion;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The table of options. A row is the typed key of one option in {@link OptionValues}: its name, the {@link Option} by
 * which findings and flags know it, its {@link Codec}, its default, and any further flags that nvidia-ctk has for it.
 *
 * <p>The setup record stores an option of a spec under its name, so those names never change.
 *
 * @param <T> the type of the option's value
 */
public final class Key<T> {
    /** The options class that a key belongs to. */
    public enum Scope {
        GENERATE,
        DISCOVER,
        /** Setup's own options, where it remembers them. */
        SETUP,
        /** Options that hold for one run of setup or of containerd's configure. */
        RUN
    }

    private static final List<Key<?>> ROWS = new ArrayList<>();
    private static final Codec<Boolean> SWITCH = toggle(true);

    public static final Key<Loader> LOADER =
            generate("loader", Option.LOADER, choice(List.of(Loader.values())), Loader.MOUNTS);
    public static final Key<CdiVersion> MAX_VERSION =
            generate("cdiVersion", Option.MAX_VERSION, choice(List.of(CdiVersion.values())), CdiVersion.V0_5_0);
    public static final Key<String> VENDOR = generate("vendor", Option.VENDOR, TEXT, null, "--cdi-vendor");
    public static final Key<String> DEVICE_CLASS = generate("class", Option.DEVICE_CLASS, TEXT, null, "--cdi-class");
    public static final Key<List<DeviceNaming>> NAMING = generate(
            "naming",
            Option.NAMING,
            Codec.listOf(choice(List.of(DeviceNaming.values())), Codec.Arity.LISTED),
            List.of(DeviceNaming.INDEX, DeviceNaming.UUID));
    public static final Key<Boolean> ALL_DEVICE = generate("allDevice", Option.ALL_DEVICE, toggle(false), true);
    public static final Key<List<String>> ENV = generate("env", Option.ENV, TEXTS, List.of());
    public static final Key<String> HOOK_PATH = generate("hookPath", Option.HOOK_PATH, PATH, null, "--nvidia-ctk-path");
    public static final Key<String> LDCONFIG_PATH = generate("ldconfigPath", Option.LDCONFIG_PATH, PATH, null);
    public static final Key<String> PREPARED_DIRECTORY =
            generate("preparedDirectory", Option.PREPARED_DIRECTORY, TEXT, null);

    public static final Key<Mode> MODE =
            discover("mode", Option.MODE, choice(List.of(Mode.values())), Mode.AUTO, "--discovery-mode");
    public static final Key<String> DRIVER_ROOT = discover("driverRoot", Option.DRIVER_ROOT, PATH, "/");
    public static final Key<String> DEV_ROOT = discover("devRoot", Option.DEV_ROOT, PATH, null);
    public static final Key<List<String>> CSV_FILES = discover("csvFiles", Option.CSV_FILES, PATHS, List.of());
    public static final Key<Map<String, String>> CSV_TEXTS =
            discover("csvTexts", Option.CSV_FILES, Codec.NAMED_TEXTS, Map.of());
    public static final Key<List<String>> CSV_IGNORE_PATTERNS =
            discover("csvIgnorePatterns", Option.CSV_IGNORE_PATTERNS, TEXTS, List.of());
    public static final Key<List<String>> EXCLUDES = discover("excludes", Option.EXCLUDES, TEXTS, List.of());
    public static final Key<List<String>> LIBRARY_SEARCH_PATHS =
            discover("librarySearchPaths", Option.LIBRARY_SEARCH_PATHS, PATHS, List.of());
    public static final Key<List<String>> CONFIG_SEARCH_PATHS =
            discover("configSearchPaths", Option.CONFIG_SEARCH_PATHS, PATHS, List.of());
    public static final Key<Set<Capability>> CAPABILITIES =
            discover("capabilities", Option.CAPABILITIES, Codec.CAPABILITIES, Set.of(Capability.values()));
    public static final Key<Boolean> COMPAT32 = discover("compat32", Option.COMPAT32, SWITCH, false);
    public static final Key<List<String>> DEVICE_IDS =
            discover("deviceIds", Option.DEVICE_IDS, NAMES, List.of(), "--device-ids", "--device", "--devices");
    /** The GPUs' UUIDs in the order of their indices. Only setup sets this, and it has no flag of its own. */
    public static final Key<List<String>> GPU_ORDER = discover("gpuOrder", Option.DEVICE_IDS, NAMES, List.of());

    public static final Key<List<ExtraMount>> MOUNTS =
            discover("mounts", Option.MOUNTS, Codec.mounts(false), List.of());
    public static final Key<List<ExtraMount>> OPTIONAL_MOUNTS =
            discover("optionalMounts", Option.OPTIONAL_MOUNT, Codec.mounts(true), List.of());
    public static final Key<Map<String, String>> PATH_MAP =
            discover("pathMap", Option.PATH_MAP, Codec.PATH_MAP, Map.of());
    public static final Key<Duration> WAIT_TIMEOUT =
            discover("waitMillis", Option.WAIT_TIMEOUT, Codec.DURATION, Duration.ZERO);

    public static final Key<List<String>> ENGINES = setup("engines", Option.SETUP_ENGINES, NAMES, List.of());
    public static final Key<List<String>> SKIPPED_ENGINES =
            setup("skippedEngines", Option.SKIPPED_ENGINES, NAMES, List.of());
    public static final Key<Boolean> KUBERNETES = setup("kubernetes", Option.KUBERNETES, SWITCH, false);
    public static final Key<Boolean> TAKE_OVER = setup("takeOver", Option.SETUP_TAKE_OVER, SWITCH, false);
    public static final Key<String> NVIDIA_SMI = setup("nvidiaSmi", Option.NVIDIA_SMI, PATH, null);
    public static final Key<Boolean> RESET = run("reset", false);
    /** The runtime's own file remembers this. */
    public static final Key<Boolean> TRUST_PODS = run("trustPods", false);

    public static final Key<Integer> EXPECTED_GPUS = run("expectedGpus", null);
    /** The archive's {@code bin/cdi}, for the boot units of a host that has no {@code cdi} on its path. */
    public static final Key<Path> LAUNCHER = run("launcher", null);
    /** Ends a take-over without giving anything back, since a package has replaced NVIDIA's. */
    public static final Key<Boolean> FORGET_TOOLKIT = run("forgetToolkit", false);

    public static final Key<String> RUNTIME_NAME = run("runtimeName", "nvidia");
    public static final Key<String> RUNTIME_PATH = run("runtimePath", null);
    public static final Key<Boolean> SET_AS_DEFAULT = run("setAsDefault", false);
    public static final Key<String> RUNTIME_CLASS_FILE = run("runtimeClassFile", null);
    public static final Key<Boolean> CDI = run("cdi", null);
    public static final Key<Boolean> CDI_ONLY = run("cdiOnly", false);
    public static final Key<String> DROP_IN = run("dropIn", null);
    public static final Key<Boolean> ENABLE_CRI = run("enableCri", false);
    public static final Key<Boolean> PLAIN_RUNC = run("plainRunc", false);
    public static final Key<List<String>> INJECTED_DEVICES = run("injectedDevices", List.of());

    /** The options that say where things are, which hold for every spec of a host. */
    public static final Set<Key<?>> LOCATIONS = Set.of(DRIVER_ROOT, DEV_ROOT, LIBRARY_SEARCH_PATHS);

    private final Scope scope;
    private final String name;
    private final @Nullable Option option;
    private final @Nullable Codec<T> codec;
    private final @Nullable T byDefault;
    private final List<String> aliases;

    private Key(
            Scope scope,
            String name,
            @Nullable Option option,
            @Nullable Codec<T> codec,
            @Nullable T byDefault,
            String... aliases) {
        this.scope = scope;
        this.name = name;
        this.option = option;
        this.codec = codec;
        this.byDefault = byDefault;
        this.aliases = List.of(aliases);
        ROWS.add(this);
    }

    private static <T> Key<T> generate(
            String name, Option option, Codec<T> codec, @Nullable T byDefault, String... aliases) {
        return new Key<>(Scope.GENERATE, name, option, codec, byDefault, aliases);
    }

    private static <T> Key<T> discover(
            String name, Option option, Codec<T> codec, @Nullable T byDefault, String... aliases) {
        return new Key<>(Scope.DISCOVER, name, option, codec, byDefault, aliases);
    }

    private static <T> Key<T> setup(String name, Option option, Codec<T> codec, @Nullable T byDefault) {
        return new Key<>(Scope.SETUP, name, option, codec, byDefault);
    }

    /** Makes a row that is never stored or advised, and so needs no text. */
    private static <T> Key<T> run(String name, @Nullable T byDefault) {
        return new Key<>(Scope.RUN, name, null, null, byDefault);
    }

    /** Returns every row, in the table's order. */
    public static List<Key<?>> all() {
        return Collections.unmodifiableList(ROWS);
    }

    public Scope scope() {
        return scope;
    }

    /** Returns whether this is an option of generating or of discovery. */
    public boolean shapesSpec() {
        return scope == Scope.GENERATE || scope == Scope.DISCOVER;
    }

    public String name() {
        return name;
    }

    public Option option() {
        return requireNonNull(option, name);
    }

    public Codec<T> codec() {
        return requireNonNull(codec, name);
    }

    /** Returns the option's flag, and then its aliases. */
    public List<String> flags() {
        List<String> flags = new ArrayList<>(aliases);
        flags.add(0, option().flag());
        return flags;
    }

    Optional<T> byDefault() {
        return Optional.ofNullable(byDefault);
    }

    @Override
    public String toString() {
        return name;
    }
}
