package dev.cdigen.setup;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Option;
import dev.cdigen.host.Host;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.host.Subprocess;
import dev.cdigen.internal.option.OptionAccess;
import dev.cdigen.internal.setup.RefreshPlanner;
import dev.cdigen.internal.setup.SetupPlanner;
import dev.cdigen.internal.setup.UndoPlanner;
import java.io.IOException;
import java.time.Duration;
import java.util.List;

/**
 * The whole set-up of one host: its specs, its engines' configs, and the units that keep the specs fresh.
 *
 * <pre>{@code
 * Setup setup = Cdi.setup(Host.local());
 * setup.createDeviceNodes();
 * List<String> toRestart = setup.plan(SetupOptions.defaults()).apply().servicesToRestart();
 * }</pre>
 *
 * <p>Only on {@link Host#local} is any program run, or systemd told anything.
 */
public final class Setup {
    private static final Duration DRIVER_TIMEOUT = Duration.ofSeconds(30);

    private final Machine machine;

    private Setup(Machine machine) {
        this.machine = machine;
    }

    /**
     * Returns the set-up of {@code host}, whether or not it has been made.
     *
     * @throws CdiException if {@code host} is a snapshot
     */
    public static Setup on(Host host) {
        Machine machine = Machine.of(host);
        if (machine.isSnapshot()) {
            throw Code.UNSUPPORTED.refusal(
                    Option.SNAPSHOT, "a snapshot cannot be set up", "use the host itself, or " + Option.ROOT.mention());
        }
        return new Setup(machine);
    }

    /** Has the driver create the device nodes that it makes on first use, which planning needs and does not do. */
    public void createDeviceNodes() throws IOException {
        // These are the boot unit's commands. They may fail: a Jetson needs neither, and planning reports a missing
        // node.
        if (machine.isLocal()) {
            Subprocess.run(DRIVER_TIMEOUT, List.of("nvidia-modprobe", "-c0", "-u"));
            Subprocess.run(DRIVER_TIMEOUT, List.of("nvidia-smi", "-L"));
            Subprocess.run(DRIVER_TIMEOUT, List.of("nvidia-modprobe", "-m"));
        }
    }

    /**
     * Plans to set the host up, and to remember the options.
     *
     * @throws CdiException if the spec would be incomplete, an engine's config cannot be edited with certainty, or a
     *     take-over would cost a running pod its GPU
     */
    public SetupPlan plan(SetupOptions options) throws IOException {
        return SetupPlan.of(machine, () -> SetupPlanner.plan(machine, OptionAccess.valuesOf(options)));
    }

    /**
     * Plans to write the specs and the runtime's table again with the remembered options. Any that are given here hold for this once. On a host
     * that was not set up, the loader, version and directory are picked as {@link #plan} would.
     *
     * @throws CdiException if the spec would be incomplete, or another spec would cancel it
     */
    public SetupPlan planRefresh(SetupOptions options) throws IOException {
        return SetupPlan.of(machine, () -> RefreshPlanner.plan(machine, OptionAccess.valuesOf(options)));
    }

    /**
     * Plans to take back every set-up so far, keeping what others have changed since. With none, the plan is empty.
     *
     * @throws CdiException if that would break an engine, or strand a container that names the runtime
     */
    public SetupPlan planUndo() throws IOException {
        return SetupPlan.of(machine, () -> UndoPlanner.plan(machine));
    }
}
