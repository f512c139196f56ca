package dev.cdigen.cli.action;

import dev.cdigen.cli.flag.Flag;
import dev.cdigen.finding.Job;
import dev.cdigen.finding.Option;
import dev.cdigen.finding.Spelling;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Spells the jobs and options in a finding as commands and flags, ready for a shell. */
public final class CommandLineSpelling implements Spelling {
    private static final Pattern PLAIN_WORD = Pattern.compile("[\\w@%+=:,./-]+");

    private final Supplier<List<Flag<?>>> given;

    public CommandLineSpelling() {
        this(List::of);
    }

    /** Takes the flags of the run, once they are read, so that a command in a fix is for the host that was read. */
    public CommandLineSpelling(Supplier<List<Flag<?>>> given) {
        this.given = given;
    }

    @Override
    public String job(Job job, List<String> options) {
        Stream<String> host = Stream.concat(
                repeated(Option.ROOT), job == Job.GENERATE ? repeated(Option.NVIDIA_SMI) : Stream.empty());
        return ("cdi " + command(job) + " "
                        + String.join(" ", Stream.concat(host, options.stream()).toList()))
                .strip();
    }

    private Stream<String> repeated(Option option) {
        return given.get().stream()
                .filter(flag -> flag.name().equals(flag(option)))
                .map(flag -> option(option, Optional.of(flag.get().toString())));
    }

    @Override
    public String option(Option option, Optional<String> value) {
        // A switch takes its value only after an equals sign.
        String separator = option == Option.CDI ? "=" : " ";
        return flag(option) + value.map(word -> separator + quoted(word)).orElse("");
    }

    private static String quoted(String word) {
        return PLAIN_WORD.matcher(word).matches() ? word : "'" + word.replace("'", "'\\''") + "'";
    }

    private static String command(Job job) {
        return switch (job) {
            case BUNDLE -> "kubernetes bundle";
            case CONFIGURE, CONFIGURE_ENGINE -> "runtime configure";
            case DOCTOR -> "doctor";
            case GENERATE -> "generate";
            case LIST -> "list";
            case REFRESH -> "refresh";
            case REFRESH_BASE_SPECS -> "runtime refresh";
            case SCAN -> "scan";
            case SETUP -> "setup";
        };
    }

    private static String flag(Option option) {
        return switch (option) {
            case ALL_DEVICE -> "--no-all-device";
            case BUNDLE_SPEC -> "--spec";
            case CAPABILITIES -> "--capabilities";
            case CDI -> "--cdi.enabled";
            case CDI_ONLY -> "--cdi-only";
            case COMPAT32 -> "--compat32";
            case CONFIG -> "--config";
            case CONFIG_SEARCH_PATHS -> "--config-search-path";
            case CONTAINERD_RELEASE -> "--containerd-version";
            case CSV_FILES -> "--csv.file";
            case CSV_IGNORE_PATTERNS -> "--csv.ignore-pattern";
            case DEVICE_CLASS -> "--class";
            case DEVICE_IDS -> "--device-id";
            case DEV_ROOT -> "--dev-root";
            case DOCTOR_CONFIG -> "--config";
            case DOCTOR_SPEC -> "--spec";
            case DRIVER_ROOT -> "--driver-root";
            case DROP_IN -> "--drop-in-config";
            case ENABLE_CRI -> "--enable-cri";
            case ENGINE -> "--engine";
            case ENGINE_CONFIG -> "--config";
            case ENGINE_NAME -> "--runtime";
            case ENGINE_SPEC_DIRECTORY -> "--spec-dir";
            case ENV -> "--env";
            case EXCLUDES -> "--exclude";
            case EXPECTED_GPUS -> "--expect-gpus";
            case HOOK_PATH -> "--nvidia-cdi-hook-path";
            case IMAGE -> "--image-root";
            case IMAGE_PROGRAM -> "--image-program";
            case INJECT -> "--inject";
            case KUBERNETES -> "--kubernetes";
            case LDCONFIG_PATH -> "--ldconfig-path";
            case LIBRARY_SEARCH_PATHS -> "--library-search-path";
            case LOADER -> "--loader";
            case MAX_VERSION -> "--cdi-version";
            case MODE -> "--mode";
            case MOUNTS -> "--mount";
            case NAMESPACE -> "--namespace";
            case NAMING -> "--device-name-strategy";
            case NODE_SELECTOR -> "--node-selector";
            case NVIDIA_SMI -> "--nvidia-smi";
            case OPTIONAL_MOUNT -> "--optional-mount";
            case OUTPUT -> "--output";
            case PATH_MAP -> "--map-path";
            case PATIENCE -> "--wait";
            case PLAIN_RUNC -> "--plain-runc";
            case PLUGIN_IMAGE -> "--image";
            case PLUGIN_NAME -> "--name";
            case PREPARED_DIRECTORY -> "--prepared-dir";
            case PRINT -> "--print";
            case RESET -> "--reset";
            case ROOT -> "--root";
            case RUNTIME_CLASS_FILE -> "--runtime-class";
            case RUNTIME_NAME -> "--nvidia-runtime-name";
            case RUNTIME_PATH -> "--nvidia-runtime-path";
            case SETUP_ENGINES -> "--engine";
            case SETUP_TAKE_OVER -> "--take-over";
            case SET_AS_DEFAULT -> "--set-as-default";
            case SKIPPED_ENGINES -> "--skip-engine";
            case SNAPSHOT -> "--snapshot";
            case SPEC_DIRECTORIES -> "--spec-dir";
            case TAKE_OVER -> "--take-over";
            case TOOLKIT -> "--toolkit";
            case UNDO -> "--undo";
            case VENDOR -> "--vendor";
        };
    }
}
