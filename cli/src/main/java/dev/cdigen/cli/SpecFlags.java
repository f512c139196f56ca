package dev.cdigen.cli;

import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.generate.DeviceNaming;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.generate.Loader;
import dev.cdigen.spec.CdiVersion;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

/** The options that shape a spec. */
final class SpecFlags {
    @Option(
            names = "--loader",
            order = 10,
            paramLabel = "HOW",
            description = "How programs find the libraries: mounts (default), merge, hooks or env.")
    private String loader = "mounts";

    @Option(
            names = "--cdi-version",
            order = 11,
            paramLabel = "VERSION",
            description = "The newest CDI version that your engine reads (default: 0.5.0).")
    private String version = GenerateOptions.defaults().maxVersion().toString();

    @Option(
            names = {"--vendor", "--cdi-vendor"},
            order = 12,
            paramLabel = "NAME",
            description = "The first half of the kind (default: nvidia.com).")
    private @Nullable String vendor;

    @Option(
            names = {"--class", "--cdi-class"},
            order = 13,
            paramLabel = "NAME",
            description = "The second half of the kind (default: gpu, or the mode's).")
    private @Nullable String deviceClass;

    @Option(
            names = "--device-name-strategy",
            order = 14,
            split = ",",
            paramLabel = "WAY",
            description = "Any of index, type-index and uuid (default: index,uuid).")
    private List<String> naming = new ArrayList<>();

    @Option(names = "--no-all-device", order = 15, description = "Leave out the device called all.")
    private boolean noAllDevice;

    @Option(
            names = "--env",
            order = 16,
            paramLabel = "NAME=VALUE",
            description = "Set this in the container too. Repeatable.")
    private List<String> env = new ArrayList<>();

    @Option(
            names = {"--nvidia-cdi-hook-path", "--nvidia-ctk-path"},
            order = 17,
            paramLabel = "PATH",
            description = "With --loader hooks: the nvidia-cdi-hook or nvidia-ctk to run.")
    private @Nullable String hookPath;

    @Option(
            names = "--ldconfig-path",
            order = 18,
            paramLabel = "PATH",
            description = "With --loader hooks: the host's ldconfig.")
    private @Nullable String ldconfigPath;

    @Option(
            names = "--prepared-dir",
            order = 19,
            paramLabel = "DIR",
            description = "With --loader merge: where the host keeps its files (default: /var/lib/cdigen).")
    private @Nullable String preparedDirectory;

    @Option(
            names = {"--disable-hook", "--disable-hooks", "--enable-hook", "--enable-hooks"},
            hidden = true)
    private String @Nullable [] hookSwitches;

    @Option(
            names = {"--feature-flag", "--feature-flags", "--csv.compat-container-root"},
            hidden = true)
    private String @Nullable [] featureFlags;

    @CommandLine.Spec(CommandLine.Spec.Target.MIXEE)
    @SuppressWarnings("NullAway.Init") // Set by picocli.
    private CommandSpec command;

    GenerateOptions options(DiscoverOptions discovery) {
        if (hookSwitches != null) {
            throw Failures.unsupported(
                    "--disable-hook or --enable-hook",
                    "there are no hooks by default, and --loader hooks gives create-symlinks and update-ldcache");
        }
        if (featureFlags != null) {
            throw Failures.unsupported(
                    "--feature-flag or --csv.compat-container-root",
                    "--cdi-version decides on additionalGids, and --capabilities on the rest");
        }
        Choices choices = new Choices(command);
        GenerateOptions options = GenerateOptions.defaults()
                .withDiscovery(discovery)
                .withLoader(choices.one("--loader", Loader.values(), loader))
                .withMaxVersion(choices.one("--cdi-version", CdiVersion.values(), version))
                .withAllDevice(!noAllDevice)
                .withEnv(env);
        if (vendor != null) {
            options = options.withVendor(vendor);
        }
        if (deviceClass != null) {
            options = options.withDeviceClass(deviceClass);
        }
        if (!naming.isEmpty()) {
            options = options.withNaming(choices.each("--device-name-strategy", DeviceNaming.values(), naming));
        }
        if (hookPath != null) {
            options = options.withHookPath(hookPath);
        }
        if (ldconfigPath != null) {
            options = options.withLdconfigPath(ldconfigPath);
        }
        if (preparedDirectory != null) {
            options = options.withPreparedDirectory(preparedDirectory);
        }
        return options;
    }
}
