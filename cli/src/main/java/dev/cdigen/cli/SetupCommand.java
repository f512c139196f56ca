package dev.cdigen.cli;

import dev.cdigen.Cdi;
import dev.cdigen.finding.Code;
import dev.cdigen.setup.Setup;
import dev.cdigen.setup.SetupOptions;
import dev.cdigen.setup.SetupPlan;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code cdi setup}. */
@Command(
        name = "setup",
        description = {
            "Give the containers of every installed engine the GPUs: write the spec, turn CDI on, and keep the spec fresh.",
            "It picks the loader and CDI version that suit the engines. Options are remembered for later runs."
        },
        footer = "  sudo cdi setup --restart")
final class SetupCommand extends Action {
    @Option(
            names = "--restart",
            order = 1,
            description =
                    "Restart the engines that need it, and roll back if one does not come up. Docker stops its containers.")
    private boolean restart;

    @Option(names = "--undo", order = 2, description = "Put back every file that setup has changed.")
    private boolean undo;

    @Option(
            names = "--kubernetes",
            order = 3,
            description = "Also run the device plugin, and give containerd the handler nvidia.")
    private @Nullable Boolean kubernetes;

    @Option(
            names = "--take-over",
            order = 4,
            description = "Switch what runs NVIDIA's runtime to runc, so that its toolkit can be removed.")
    private @Nullable Boolean takeOver;

    @Option(
            names = "--engine",
            order = 5,
            split = ",",
            hideParamSyntax = true,
            paramLabel = "NAME[:RELEASE]",
            description = "Configure only this: containerd, cri-o, docker, k3s, podman or rke2. Repeatable.")
    private List<String> engines = new ArrayList<>();

    @Option(
            names = "--skip-engine",
            order = 6,
            split = ",",
            hideParamSyntax = true,
            paramLabel = "NAME",
            description = "Leave this one's config alone. Repeatable.")
    private List<String> skipped = new ArrayList<>();

    @Option(
            names = "--expect-gpus",
            order = 7,
            paramLabel = "N",
            description = "Have doctor fail with fewer GPUs (default: the most that setup has seen).")
    private @Nullable Integer gpus;

    @Option(names = "--reset", order = 8, description = "Forget the options of earlier runs.")
    private boolean reset;

    @Mixin
    private final RememberedFlags flags = new RememberedFlags();

    @Mixin
    private final RootOption root = new RootOption();

    @Mixin
    private final WriteOptions write = new WriteOptions();

    @Override
    void run(Report report) throws IOException {
        SetupPlan plan = plan(Cdi.setup(root.host()));
        SetupSummary summary = new SetupSummary(report, write);
        summary.addFindings(plan.findings());
        if (report.failed()) {
            return;
        }
        if (!write.writes()) {
            summary.preview(plan, restart);
            return;
        }
        SetupPlan done = restart ? plan.applyAndRestart() : plan.apply();
        if (undo) {
            summary.undone(plan, done);
        } else {
            summary.setUp(plan, done);
            summary.verdict(done, Cdi.doctor(flags.asking(root.host())).examine());
        }
    }

    private SetupPlan plan(Setup setup) throws IOException {
        if (undo) {
            if (!Set.of(dev.cdigen.finding.Option.ROOT, dev.cdigen.finding.Option.UNDO)
                    .containsAll(flags.typed())) {
                throw usageError("--undo takes back the whole set-up, and so takes none of its options");
            }
            return setup.planUndo();
        }
        SetupOptions options = options();
        if (write.writes()) {
            setup.createDeviceNodes();
        }
        return setup.plan(options);
    }

    private SetupOptions options() throws IOException {
        SetupOptions options = SetupOptions.defaults().withReset(reset);
        options = engines.isEmpty() ? options : options.withEngines(engines);
        options = skipped.isEmpty() ? options : options.withSkippedEngines(skipped);
        options = kubernetes == null ? options : options.withKubernetes(kubernetes);
        options = takeOver == null ? options : options.withTakeOver(takeOver);
        options = gpus == null ? options : options.withExpectedGpus(gpus);
        Optional<RememberedFlags> file = BootDefaults.read(root.directory());
        if (file.isPresent()) {
            requireAgreement(file.get());
            options = file.get().addTo(options);
        }
        // The launcher runs lib/cdi.jar.
        Path jar = Path.of(System.getProperty("java.class.path")).toAbsolutePath();
        return flags.addTo(options).withProgram(jar.resolveSibling("../bin/cdi"));
    }

    /** The file wins at boot, so the spec would then change by itself. How long to wait changes no spec. */
    private void requireAgreement(RememberedFlags file) {
        for (dev.cdigen.finding.Option option : new TreeSet<>(file.typed())) {
            if (option != dev.cdigen.finding.Option.PATIENCE && flags.typed().contains(option)) {
                throw Code.OPTION_INVALID.refusal(
                        BootDefaults.PATH,
                        "this sets " + option + " too, and would win at boot",
                        "give it in one place only");
            }
        }
    }
}
