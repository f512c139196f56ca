package dev.cdigen.cli;

import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.internal.option.Key;
import dev.cdigen.internal.option.OptionAccess;

/** The options that say what to read from a host. */
final class DiscoverFlags extends Flags {
    DiscoverFlags() {
        super("Which GPUs and files");
        add(
                Key.MODE,
                "MODE",
                "Jetson (csv), server or desktop (nvml) or WSL2 (wsl); found by default. The others add devices such as"
                        + " NVSwitch. One of {values}.");
        add(Key.DRIVER_ROOT, "DIR", "Where the driver is installed (default: /).");
        add(Key.DEV_ROOT, "DIR", "The directory that holds dev (default: the driver root if it has one, else /).");
        add(
                Key.CSV_FILES,
                "PATH",
                "On a Jetson, read this list or directory of lists in place of the stock ones. Repeatable.");
        add(Key.CSV_IGNORE_PATTERNS, "GLOB", "Leave out matching rows, as with '**/libv4l2*'. Repeatable.");
        add(Key.EXCLUDES, "GLOB", "Leave out matching files and nodes, as with '**/socket'. Repeatable.");
        add(Key.LIBRARY_SEARCH_PATHS, "DIR", "Look for libraries here first. Repeatable.");
        add(Key.CONFIG_SEARCH_PATHS, "DIR", "Look for Vulkan, EGL and OpenCL manifests here first. Repeatable.");
        add(Key.CAPABILITIES, "USE", "Any of compute, utility, video, graphics and display (default: all).");
        add(Key.COMPAT32, "", "Add the 32-bit libraries, for Steam and Wine.");
        add(Key.DEVICE_IDS, "ID", "Offer only these GPUs, by index, gpu:mig pair or UUID; or none (default: all).");
        add(Key.MOUNTS, "HOST[:CONTAINER]", "Mount this in GPU containers too, read-only. Repeatable.");
        add(Key.OPTIONAL_MOUNTS, "HOST[:CONTAINER]", "Like --mount, but only if the host has it.");
        add(Key.PATH_MAP, "FROM=TO", "Put the driver's files below FROM at TO in the container. Repeatable.");
        add(Key.WAIT_TIMEOUT, "TIME", "Wait for the driver to load, as in 30s or 2m.");
    }

    DiscoverOptions options() {
        return OptionAccess.with(DiscoverOptions.defaults(), optionValues());
    }
}
