package dev.cdigen.cli.options;

import dev.cdigen.cli.flag.Flag;
import dev.cdigen.cli.flag.Flags;
import dev.cdigen.cli.flag.UsageException;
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

/** The options that say what to read from a host. */
public final class DiscoverFlags extends Flags {
    private static final String ALL = "all";

    private final Flag<Mode> mode = add(Flag.choice(
            "--mode --discovery-mode MODE",
            "The kind of host, or of a further spec: {values} (default: auto).",
            List.of(Mode.values())));

    private final Flag<String> driverRoot =
            add(Flag.textUnlessEmpty("--driver-root DIR", "Where on the host the driver is installed (default: /)."));

    private final Flag<String> devRoot = add(Flag.textUnlessEmpty(
            "--dev-root DIR", "The directory that holds dev (default: the driver root if it has one, else /)."));

    private final Flag<String> csvFiles = add(Flag.text(
                    "--csv.file PATH", "A Tegra list, or a directory of them, in place of the stock ones. Repeatable.")
            .repeatable());

    private final Flag<String> ignorePatterns =
            add(Flag.text("--csv.ignore-pattern GLOB", "Leave out matching rows, as with '**/libv4l2*'. Repeatable.")
                    .repeatable());

    private final Flag<String> excludes =
            add(Flag.text("--exclude GLOB", "Leave out matching files and nodes, as with '**/socket'. Repeatable.")
                    .repeatable());

    private final Flag<String> librarySearchPaths =
            add(Flag.text("--library-search-path DIR", "Look for libraries here first. Repeatable.")
                    .repeatable());

    private final Flag<String> configSearchPaths = add(
            Flag.text("--config-search-path DIR", "Look for Vulkan, EGL and OpenCL manifests here first. Repeatable.")
                    .repeatable());

    private final Flag<Object> capabilities = add(Flag.choice(
                    "--capabilities USE",
                    "Any of compute, utility, video, graphics and display (default: all).",
                    uses())
            .listed());

    private final Flag<Boolean> compat32 =
            add(Flag.toggle("--compat32", "Include the 32-bit libraries, for Steam and Wine."));

    private final Flag<String> deviceIds = add(Flag.text(
                    "--device-id --device-ids --device --devices ID",
                    "An index, a gpu:mig pair, a UUID, or none (default: all).")
            .listed());

    private final Flag<String> mounts =
            add(Flag.text("--mount HOST[:CONTAINER]", "Mount this too, read-only. Repeatable.")
                    .repeatable());

    private final Flag<String> optionalMounts =
            add(Flag.text("--optional-mount HOST[:CONTAINER]", "The same, if the host has it.")
                    .repeatable());

    private final Flag<Map.Entry<String, String>> pathMap =
            add(Flag.pair("--map-path FROM=TO", "Put the driver's files below FROM at TO in the container. Repeatable.")
                    .repeatable());

    private final Flag<String> wait =
            add(Flag.text("--wait TIME", "Wait this long, as in 30s or 2m, for a driver that is not ready."));

    public DiscoverFlags() {
        super("What to read from the host");
    }

    public DiscoverOptions options() {
        DiscoverOptions options = DiscoverOptions.defaults()
                .withMode(mode.orElse(Mode.AUTO))
                .withDriverRoot(driverRoot.orElse("/"))
                .withCsvFiles(csvFiles.values())
                .withCsvIgnorePatterns(ignorePatterns.values())
                .withExcludes(excludes.values())
                .withLibrarySearchPaths(librarySearchPaths.values())
                .withConfigSearchPaths(configSearchPaths.values())
                .withCompat32(compat32.isOn())
                .withDeviceIds(deviceIds.values())
                .withMounts(extraMounts())
                .withPathMap(pathMap());
        if (wait.isGiven()) {
            options = options.withPatience(patience(wait.get()));
        }
        if (devRoot.isGiven()) {
            options = options.withDevRoot(devRoot.get());
        }
        if (capabilities.isGiven() && !capabilities.values().contains(ALL)) {
            options = options.withCapabilities(
                    capabilities.values().stream().map(Capability.class::cast).toList());
        }
        return options;
    }

    private static List<Object> uses() {
        List<Object> uses = new ArrayList<>(List.of(Capability.values()));
        uses.add(ALL);
        return uses;
    }

    private Map<String, String> pathMap() {
        Map<String, String> targets = new LinkedHashMap<>();
        pathMap.values().forEach(pair -> targets.put(pair.getKey(), pair.getValue()));
        return targets;
    }

    private List<ExtraMount> extraMounts() {
        List<ExtraMount> all = new ArrayList<>();
        mounts.values().forEach(text -> all.add(mount(text)));
        optionalMounts.values().forEach(text -> all.add(mount(text).optional()));
        return all;
    }

    /** A colon that no slash follows is part of a name, as in a PCI address. */
    private static ExtraMount mount(String text) {
        if (text.endsWith(":ro") || text.endsWith(":rw")) {
            throw new UsageException(
                    "a mount is HOST[:CONTAINER] and always read-only; remove the option from " + text);
        }
        int colon = text.indexOf(":/");
        return colon < 0
                ? ExtraMount.of(text)
                : ExtraMount.of(text.substring(0, colon)).at(text.substring(colon + 1));
    }

    private static Duration patience(String text) {
        Matcher time = Pattern.compile("(\\d{1,9})(ms|s|m|h|)").matcher(text);
        if (!time.matches()) {
            throw Flag.refusal("--wait", "a time such as 500ms, 30s or 2m", text);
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
