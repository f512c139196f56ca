package dev.cdigen.cli.options;

import dev.cdigen.cli.action.Failures;
import dev.cdigen.cli.flag.Flag;
import dev.cdigen.cli.flag.Flags;
import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.generate.DeviceNaming;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.generate.Loader;
import dev.cdigen.spec.CdiVersion;
import java.util.List;

/** The options that shape a spec. */
public final class SpecFlags extends Flags {
    private final Flag<Loader> loader = add(Flag.choice(
            "--loader HOW",
            "How programs find the libraries: {values} (default: mounts; setup prefers merge).",
            List.of(Loader.values())));

    private final Flag<CdiVersion> version = add(Flag.choice(
            "--cdi-version VERSION",
            "The newest CDI version that your engine reads (default: 0.5.0).",
            List.of(CdiVersion.values())));

    private final Flag<String> vendor =
            add(Flag.text("--vendor --cdi-vendor NAME", "The first half of the kind (default: nvidia.com)."));

    private final Flag<String> deviceClass =
            add(Flag.text("--class --cdi-class NAME", "The second half of the kind (default: gpu, or the mode's)."));

    private final Flag<DeviceNaming> naming = add(Flag.choice(
                    "--device-name-strategy WAY",
                    "Any of index, type-index and uuid (default: index,uuid).",
                    List.of(DeviceNaming.values()))
            .listed());

    private final Flag<Boolean> noAllDevice = add(Flag.toggle("--no-all-device", "Leave out the device called all."));

    private final Flag<String> env = add(Flag.text("--env NAME=VALUE", "Set this in the container too. Repeatable.")
            .repeatable());

    private final Flag<String> hookPath = add(Flag.textUnlessEmpty(
            "--nvidia-cdi-hook-path --nvidia-ctk-path PATH",
            "With --loader hooks: the nvidia-cdi-hook or nvidia-ctk to run."));

    private final Flag<String> ldconfigPath =
            add(Flag.textUnlessEmpty("--ldconfig-path PATH", "With --loader hooks: the host's ldconfig."));

    private final Flag<String> preparedDirectory = add(Flag.text(
            "--prepared-dir DIR", "With --loader merge: where the host keeps its files (default: /var/lib/cdigen)."));

    private final Flag<String> hookSwitches =
            add(Flag.text("--disable-hook --disable-hooks --enable-hook --enable-hooks VALUE", "")
                    .repeatable()
                    .hidden());

    private final Flag<String> featureFlags = add(
            Flag.text("--feature-flag --feature-flags VALUE", "").repeatable().hidden());

    private final Flag<String> compatRoot =
            add(Flag.text("--csv.compat-container-root DIR", "").repeatable().hidden());

    public SpecFlags() {
        super("The spec");
    }

    public GenerateOptions options(DiscoverOptions discovery) {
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
        GenerateOptions options = GenerateOptions.defaults()
                .withDiscovery(discovery)
                .withLoader(loader.orElse(Loader.MOUNTS))
                .withMaxVersion(version.orElse(GenerateOptions.defaults().maxVersion()))
                .withAllDevice(!noAllDevice.isOn())
                .withEnv(env.values());
        if (vendor.isGiven()) {
            options = options.withVendor(vendor.get());
        }
        if (deviceClass.isGiven()) {
            options = options.withDeviceClass(deviceClass.get());
        }
        if (naming.isGiven()) {
            options = options.withNaming(naming.values());
        }
        if (hookPath.isGiven()) {
            options = options.withHookPath(hookPath.get());
        }
        if (ldconfigPath.isGiven()) {
            options = options.withLdconfigPath(ldconfigPath.get());
        }
        if (preparedDirectory.isGiven()) {
            options = options.withPreparedDirectory(preparedDirectory.get());
        }
        return options;
    }
}
