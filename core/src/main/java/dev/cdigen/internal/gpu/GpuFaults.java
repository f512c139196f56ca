package dev.cdigen.internal.gpu;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Finding;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.host.GpuDetails;
import dev.cdigen.internal.host.GpuReport;
import dev.cdigen.internal.host.Tree;
import dev.cdigen.internal.text.JsonObject;
import dev.cdigen.internal.text.Members;
import dev.cdigen.internal.text.SyntaxException;
import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * The faults that a host's GPUs have not recovered from, and how far the kernel's log has been read. Both are stored
 * together, so a monitor that restarts neither loses an error nor counts one again. For one thread.
 */
public final class GpuFaults {
    private final String bootId;
    private final Map<Xid.Scope, GpuFault> faults = new LinkedHashMap<>();

    /** The sequence number of the first record that has not been seen. */
    private long nextRecord;

    /** Starts with no fault, at the start of the log. */
    public GpuFaults(String bootId) {
        this.bootId = bootId;
    }

    /**
     * Returns what the monitor has stored; no faults if it has stored nothing.
     *
     * @throws CdiException if the file is damaged, or a later release's
     */
    public static GpuFaults read(Tree host) throws IOException {
        return MonitorFile.FAULTS.read(host, GpuFaults::fromJson).orElseGet(() -> new GpuFaults(""));
    }

    /** Returns these faults, or none if they are of another boot, whose records had other numbers. */
    public GpuFaults ofBoot(String currentBootId) {
        return bootId.equals(currentBootId) ? this : new GpuFaults(currentBootId);
    }

    public boolean isEmpty() {
        return faults.isEmpty();
    }

    /** Returns a warning for each fault, located at the GPU's PCI address. */
    public List<Finding> findings() {
        return Lists.map(faults.values(), fault -> fault.finding(fault.scope().address()));
    }

    /** Returns the warning, located at {@code place}, if a fault touches this GPU or this instance of it. */
    public Optional<Finding> findingFor(String address, Optional<GpuReport.Instance> instance, Object place) {
        Xid.Scope device = instance.map(mig -> new Xid.Scope(address, mig.gpuInstance(), mig.computeInstance()))
                .orElse(Xid.Scope.wholeGpu(address));
        return Lists.first(faults.values(), fault -> fault.scope().overlaps(device))
                .map(fault -> fault.finding(place));
    }

    /**
     * Takes in a record of the kernel's log, unless it has been seen.
     *
     * @param time when it was logged, on the clock that {@link #update} is given
     * @param bindings gives the {@linkplain PciGpu#binding binding} of a PCI address
     */
    public void add(KernelRecord record, Duration time, UnaryOperator<String> bindings) {
        if (record.sequence() < nextRecord) {
            return;
        }
        Optional<Xid> error = Xid.parse(record.message());
        if (error.isPresent()) {
            Xid.Scope scope = error.get().scope();
            GpuFault before = faults.getOrDefault(scope, GpuFault.blank(scope));
            faults.put(scope, before.with(error.get(), time, bindings.apply(scope.address())));
            nextRecord = record.sequence() + 1;
        } else if (record.isDriverLoad()) {
            faults.clear();
            nextRecord = record.sequence() + 1;
        }
    }

    /** Drops the faults of each GPU that has been bound to the driver again, which starts it afresh. */
    public void dropRebound(UnaryOperator<String> bindings) {
        faults.values().removeIf(fault -> {
            String now = bindings.apply(fault.scope().address());
            return !now.isEmpty() && !now.equals(fault.binding());
        });
    }

    /** Takes in what {@code nvidia-smi}, started at {@code asked}, said of a GPU that has this binding. */
    public void update(GpuDetails gpu, Duration asked, String binding) {
        Xid.Scope whole = Xid.Scope.wholeGpu(gpu.card().bus());
        Optional<String> action = gpu.recoveryAction();
        if (action.isPresent()) {
            // The Xid may have left the log before it was read, and recovery is always of the whole GPU.
            faults.putIfAbsent(whole, new GpuFault(whole, List.of(), asked, "", binding));
            faults.replaceAll((scope, fault) -> scope.overlaps(whole) ? fault.withRecoveryAction(action.get()) : fault);
        } else {
            faults.values().removeIf(fault -> fault.scope().overlaps(whole) && fault.isOver(gpu, asked));
        }
    }

    /** Returns the content of {@link MonitorFile#FAULTS}. */
    public String text() {
        return MonitorFile.FAULTS.text(Members.with("bootId", bootId)
                // As text, because JSON readers differ on large numbers.
                .and("nextRecord", Long.toString(nextRecord))
                .and("faults", Lists.map(faults.values(), GpuFaults::members)));
    }

    private static Members members(GpuFault fault) {
        return Members.with("bus", fault.scope().address())
                .andIf(
                        fault.scope().gpuInstance() != Xid.Scope.ALL,
                        "gpuInstance",
                        fault.scope().gpuInstance())
                .andIf(
                        fault.scope().computeInstance() != Xid.Scope.ALL,
                        "computeInstance",
                        fault.scope().computeInstance())
                .and("xids", fault.xids())
                .and("secondsSinceBoot", fault.time().toSeconds())
                .and("recoveryAction", fault.recoveryAction())
                .and("binding", fault.binding());
    }

    private static GpuFaults fromJson(JsonObject root) throws SyntaxException {
        GpuFaults stored = new GpuFaults(root.text("bootId"));
        if (!root.text("nextRecord").matches("\\d{1,18}")) {
            throw root.invalid("\"nextRecord\" is not a number");
        }
        stored.nextRecord = Long.parseLong(root.text("nextRecord"));
        for (JsonObject fault : root.objects("faults")) {
            Xid.Scope scope = new Xid.Scope(fault.text("bus"), (int) fault.number("gpuInstance", Xid.Scope.ALL), (int)
                    fault.number("computeInstance", Xid.Scope.ALL));
            stored.faults.put(
                    scope,
                    new GpuFault(
                            scope,
                            Lists.map(fault.numbers("xids"), Long::intValue),
                            Duration.ofSeconds(fault.number("secondsSinceBoot")),
                            fault.text("recoveryAction"),
                            fault.text("binding")));
        }
        return stored;
    }
}
