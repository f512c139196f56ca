package dev.cdigen.cli;

import dev.cdigen.discover.Capability;
import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.discover.ExtraMount;
import dev.cdigen.discover.Mode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** The options that say what to read from a host. */
final class DiscoverFlags {

    @Option(
            names = {"--mode", "--discovery-mode"},
            order = 100,
            paramLabel = "MODE",
            description =
                    "auto (default), csv, nvml or wsl; or a further spec: management, gds, mofed, gdrcopy, nvswitch or imex.")
    private String mode = "auto";

    @Option(
            names = "--driver-root",
            order = 101,
            paramLabel = "DIR",
            description = "Where on the host the driver is installed (default: /).")
    private String driverRoot = "/";

    @Option(
            names = "--dev-root",
            order = 102,
            paramLabel = "DIR",
            description = "The directory that holds dev (default: the driver root if it has one, else /).")
    private @Nullable String devRoot;

    @Option(
            names = "--csv.file",
            order = 103,
            paramLabel = "PATH",
            description = "A Tegra list, or a directory of them, in place of the stock ones. Repeatable.")
    private List<String> csvFiles = new ArrayList<>();

    @Option(
            names = "--csv.ignore-pattern",
            order = 104,
            paramLabel = "GLOB",
            description = "Leave out matching rows, as with '**/libv4l2*'. Repeatable.")
    private List<String> ignorePatterns = new ArrayList<>();

    @Option(
            names = "--exclude",
            order = 104,
            paramLabel = "GLOB",
            description = "Leave out matching files and nodes, as with '**/socket'. Repeatable.")
    private List<String> excludes = new ArrayList<>();

    @Option(
            names = "--library-search-path",
            order = 105,
            paramLabel = "DIR",
            description = "Look for libraries here first. Repeatable.")
    private List<String> librarySearchPaths = new ArrayList<>();

    @Option(
            names = "--config-search-path",
            order = 106,
            paramLabel = "DIR",
            description = "Look for Vulkan, EGL and OpenCL manifests here first. Repeatable.")
    private List<String> configSearchPaths = new ArrayList<>();

    @Option(
            names = "--capabilities",
            order = 107,
            split = ",",
            paramLabel = "USE",
            description = "Any of compute, utility, video, graphics and display (default: all).")
    private List<String> capabilities = new ArrayList<>();

    @Option(names = "--compat32", order = 107, description = "Include the 32-bit libraries, for Steam and Wine.")
    private boolean compat32;

    @Option(
            names = {"--device-id", "--device-ids", "--device", "--devices"},
            order = 108,
            split = ",",
            paramLabel = "ID",
            description = "An index, a gpu:mig pair, a UUID, or none (default: all).")
    private List<String> deviceIds = new ArrayList<>();

    @Option(
            names = "--mount",
            order = 109,
            paramLabel = "HOST[:CONTAINER]",
            description = "Mount this too, read-only. Repeatable.")
    private List<String> mounts = new ArrayList<>();

    @Option(
            names = "--optional-mount",
            order = 110,
            paramLabel = "HOST[:CONTAINER]",
            description = "The same, if the host has it.")
    private List<String> optionalMounts = new ArrayList<>();

    @Option(
            names = "--map-path",
            order = 111,
            paramLabel = "FROM=TO",
            description = "Put the driver's files below FROM at TO in the container. Repeatable.")
    private Map<String, String> pathMap = new LinkedHashMap<>();

    @Option(
            names = "--wait",
            order = 112,
            paramLabel = "TIME",
            description = "Wait this long, as in 30s or 2m, for a driver that is not ready.")
    private String wait = "0";

    @CommandLine.Spec(CommandLine.Spec.Target.MIXEE)
    @SuppressWarnings("NullAway.Init") // Set by picocli.
    private CommandSpec command;

    DiscoverOptions options() {
        Choices choices = new Choices(command);
        DiscoverOptions options = DiscoverOptions.defaults()
                .withMode(choices.one("--mode", Mode.values(), mode))
                .withDriverRoot(driverRoot)
                .withCsvFiles(csvFiles)
                .withCsvIgnorePatterns(ignorePatterns)
                .withExcludes(excludes)
                .withLibrarySearchPaths(librarySearchPaths)
                .withConfigSearchPaths(configSearchPaths)
                .withCompat32(compat32)
                .withDeviceIds(deviceIds)
                .withMounts(extraMounts())
                .withPathMap(pathMap)
                .withPatience(patience());
        if (devRoot != null) {
            options = options.withDevRoot(devRoot);
        }
        if (!capabilities.isEmpty() && !capabilities.contains("all")) {
            options = options.withCapabilities(choices.each("--capabilities", Capability.values(), capabilities));
        }
        return options;
    }

    private List<ExtraMount> extraMounts() {
        List<ExtraMount> all = new ArrayList<>();
        mounts.forEach(text -> all.add(mount(text)));
        optionalMounts.forEach(text -> all.add(mount(text).optional()));
        return all;
    }

    /** A colon that no slash follows is part of a name, as in a PCI address. */
    private ExtraMount mount(String text) {
        if (text.endsWith(":ro") || text.endsWith(":rw")) {
            throw new ParameterException(
                    command.commandLine(),
                    "a mount is HOST[:CONTAINER] and always read-only; remove the option from " + text);
        }
        int colon = text.indexOf(":/");
        return colon < 0
                ? ExtraMount.of(text)
                : ExtraMount.of(text.substring(0, colon)).at(text.substring(colon + 1));
    }

    private Duration patience() {
        Matcher time = Pattern.compile("(\\d{1,9})(ms|s|m|h|)").matcher(wait);
        if (!time.matches()) {
            throw new ParameterException(
                    command.commandLine(), "--wait takes a time such as 500ms, 30s or 2m, not \"" + wait + '"');
        }
        long count = Long.parseLong(time.group(1));
        return switch (time.group(2)) {
            case "ms" -> Duration.ofMillis(count);
            case "m" -> Duration.ofMinutes(count);
            case "h" -> Duration.ofHours(count);
            default -> Duration.ofSeconds(count);
        };
    }
}
