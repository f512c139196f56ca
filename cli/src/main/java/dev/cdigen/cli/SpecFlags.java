package dev.cdigen.cli;

import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.internal.option.Key;
import dev.cdigen.internal.option.OptionAccess;

/** The options that shape a spec. */
final class SpecFlags extends Flags {
    private final Flag<String> hookSwitches =
            add(Flag.text("--disable-hook --disable-hooks --enable-hook --enable-hooks VALUE", "")
                    .repeatable()
                    .hidden());

    private final Flag<String> featureFlags = add(
            Flag.text("--feature-flag --feature-flags VALUE", "").repeatable().hidden());

    private final Flag<String> compatRoot =
            add(Flag.text("--csv.compat-container-root DIR", "").repeatable().hidden());

    SpecFlags() {
        super("The spec");
        add(Key.LOADER, "HOW", "How programs find the libraries: {values} (default: mounts; setup prefers merge).");
        add(Key.MAX_VERSION, "VERSION", "The newest CDI version that your engine reads (default: 0.5.0).");
        add(Key.VENDOR, "NAME", "The vendor in device names: nvidia.com in nvidia.com/gpu=0.");
        add(Key.DEVICE_CLASS, "NAME", "The class in device names: gpu in nvidia.com/gpu=0.");
        add(Key.NAMING, "WAY", "Name the devices by any of index, type-index and uuid (default: index,uuid).");
        add(Key.ALL_DEVICE, "", "Leave out the device called all.");
        add(Key.ENV, "NAME=VALUE", "Set this variable in GPU containers. Repeatable.");
        add(Key.HOOK_PATH, "PATH", "With --loader hooks: the nvidia-cdi-hook or nvidia-ctk to run.");
        add(Key.LDCONFIG_PATH, "PATH", "With --loader hooks: the host's ldconfig.");
        add(
                Key.PREPARED_DIRECTORY,
                "DIR",
                "With --loader merge: where the host keeps its files (default: /var/lib/cdigen).");
    }

    GenerateOptions options(DiscoverOptions discovery) {
        if (hookSwitches.isGiven()) {
            throw Failures.unsupported(
                    "--disable-hook or --enable-hook",
                    "there are no hooks by default, and --loader hooks gives create-symlinks and update-ldcache");
        }
        if (featureFlags.isGiven()) {
            throw Failures.unsupported(
                    "--feature-flag", "--cdi-version decides on additionalGids, and --capabilities on the rest");
        }
        if (compatRoot.isGiven()) {
            throw Failures.unsupported(
                    compatRoot.name(),
                    "--loader merge looks in the usual place; for another, set the container's LD_LIBRARY_PATH");
        }
        return OptionAccess.with(GenerateOptions.defaults().withDiscovery(discovery), optionValues());
    }
}
