package dev.cdigen.cli;

import dev.cdigen.Cdi;
import dev.cdigen.doctor.Doctor;
import dev.cdigen.doctor.Proof;
import dev.cdigen.engine.ContainerEngine;
import dev.cdigen.finding.Severity;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.option.Key;
import dev.cdigen.internal.option.OptionAccess;
import dev.cdigen.internal.option.OptionValues;
import dev.cdigen.setup.Setup;
import dev.cdigen.setup.SetupOptions;
import dev.cdigen.setup.SetupPlan;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;

/** {@code cdi setup}. */
final class SetupCommand extends Action {
    private static final Set<String> FOR_UNDO =
            Set.of("--undo", "--restart", "--root", "--check", "--diff", "--dry-run");

    private final Flag<Boolean> restart = add(Flag.toggle(
            "--restart",
            "Restart the engines that need it, which stops Docker's containers. Roll back if one does not come up."));

    private final Flag<Boolean> undo = add(Flag.toggle("--undo", "Put back every file that setup has changed."));

    private final Flag<Boolean> kubernetes =
            add(Flag.toggle("--kubernetes", "Also offer the GPUs to this node's pods."));

    private final Flag<Boolean> takeOver =
            add(Flag.toggle("--take-over", "Replace NVIDIA's container toolkit, so that it can be removed."));
    private final Flag<Boolean> trustPods = add(Flag.toggle(
            "--trust-pods",
            "Give a pod the GPUs that it names, even without a limit of nvidia.com/gpu. For a cluster with one user."));

    private final Flag<String> engines =
            add(Flag.text("--engine NAME[:RELEASE]", "Set up only these engines: {values}.")
                    .listed()
                    .suggesting(ContainerEngine.names()));

    private final Flag<String> skipped = add(Flag.text("--skip-engine NAME", "Leave these engines' config alone.")
            .listed()
            .suggesting(ContainerEngine.names()));

    private final Flag<Integer> gpus = add(Flag.number(
                    "--expect-gpus N", "Have the doctor fail with fewer GPUs (default: the most that setup has seen).")
            .rare());

    private final Flag<Boolean> reset =
            add(Flag.toggle("--reset", "Forget earlier options, and take their edits back."));

    private final RememberedFlags flags =
            includeShowing(new RememberedFlags(), "--device-id", "--compat32", "--csv.file", "--mount", "--wait");

    private final RootFlag root = includeShowing(new RootFlag());

    private final WriteFlags write = include(new WriteFlags());

    SetupCommand() {
        super(
                "setup",
                "Set this host up so that containers can use its NVIDIA GPUs.%n"
                        + "It finds the driver and the container engines, and tries a real container.%n"
                        + "It keeps up with driver updates, and remembers its options for later runs.",
                "sudo cdi setup");
    }

    @Override
    boolean reportsAfterSignal() {
        return true;
    }

    @Override
    void run(Report report) throws IOException {
        Setup setup = Cdi.setup(root.host());
        Optional<PackageSwap> swap = root.isGiven() ? Optional.empty() : PackageSwap.find();
        SetupPlan plan = plan(setup);
        SetupSummary summary = new SetupSummary(report, write);
        // An undo's errors name what stays, and do not stop the rest. They are taken from the plan that is carried out.
        summary.addFindings(Lists.filter(plan.findings(), finding -> finding.severity() != Severity.ERROR));
        boolean refused = report.failed();
        if (refused || !write.writes()) {
            summary.addFindings(plan.findings());
        }
        if (refused) {
            return;
        }
        if (!write.writes()) {
            summary.preview(plan, restart.isOn());
            return;
        }
        printWarnings(report);
        SetupPlan done = restart.isOn() ? plan.applyAndRestart() : plan.apply();
        summary.addFindings(done.findings());
        if (undo.isOn()) {
            summary.undone(plan, done);
        } else {
            summary.setUp(plan, done, swap.isEmpty());
            if (Thread.currentThread().isInterrupted()) {
                throw new InterruptedIOException("interrupted before the host was checked");
            }
            Doctor doctor = Cdi.doctor(flags.withNvidiaSmi(root.host()));
            summary.verdict(done, doctor.examine(), prove(doctor.withEngines(done.engines()), done, swap.isPresent()));
            if (swap.isPresent() && takeOver.isOn()) {
                swap.get().finish(setup, options(), done, report);
            }
        }
    }

    /** The proof waits until no restart is pending, unless NVIDIA's programs are about to be deleted. */
    private Optional<Proof> prove(Doctor doctor, SetupPlan done, boolean isSwap) throws IOException {
        if (!root.isGiven() && done.servicesToRestart().isEmpty()) {
            return Optional.of(doctor.prove());
        }
        return isSwap && PackageSwap.setsProgramsAside(done)
                ? Optional.of(doctor.proveBeforeRestart())
                : Optional.empty();
    }

    private SetupPlan plan(Setup setup) throws IOException {
        if (undo.isOn()) {
            if (!FOR_UNDO.containsAll(Lists.map(given(), Flag::name))) {
                throw new UsageException("--undo takes back the whole set-up, and so takes none of its options");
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
        SetupOptions options = SetupOptions.defaults().withReset(reset.isOn());
        options = engines.isGiven() ? options.withEngines(engines.values()) : options;
        options = skipped.isGiven() ? options.withSkippedEngines(skipped.values()) : options;
        options = kubernetes.isGiven() ? options.withKubernetes(kubernetes.get()) : options;
        options = takeOver.isGiven() ? options.withTakeOver(takeOver.get()) : options;
        options = trustPods.isGiven() ? options.withTrustPods(trustPods.get()) : options;
        options = gpus.isGiven() ? options.withExpectedGpus(gpus.get()) : options;
        // The launcher runs lib/cdi.jar.
        Path jar = Path.of(System.getProperty("java.class.path")).toAbsolutePath();
        Path launcher = jar.resolveSibling("../bin/cdi").normalize();
        return OptionAccess.with(flags.addTo(options), OptionValues.NONE.with(Key.LAUNCHER, launcher));
    }
}
