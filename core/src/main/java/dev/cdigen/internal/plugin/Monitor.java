package dev.cdigen.internal.plugin;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.internal.edit.Entries;
import dev.cdigen.internal.edit.HostFiles;
import dev.cdigen.internal.edit.Transaction;
import dev.cdigen.internal.finding.Advice;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.gpu.GpuFaults;
import dev.cdigen.internal.gpu.GpuLayout;
import dev.cdigen.internal.gpu.KernelLog;
import dev.cdigen.internal.gpu.KernelRecord;
import dev.cdigen.internal.gpu.MonitorFile;
import dev.cdigen.internal.gpu.PciGpu;
import dev.cdigen.internal.host.GpuDetails;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.host.Tree;
import dev.cdigen.internal.host.VisibleHost;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * The GPU monitor: the device plugin's privileged half. It reads the kernel's log and runs {@code nvidia-smi}, and
 * writes the {@linkplain MonitorFile files} that the plugin, the doctor and Node Feature Discovery read.
 */
public final class Monitor implements AutoCloseable {
    private static final Duration POLL_INTERVAL = Duration.ofSeconds(2);
    private static final HostPath KERNEL_LOG = HostPath.of("/dev/kmsg");
    private static final HostPath BOOT_ID = HostPath.of("/proc/sys/kernel/random/boot_id");

    /** How many GPUs the last survey found, and what is wrong with them or with the monitor. */
    public record State(int gpus, List<Finding> findings) {}

    private final Machine machine;
    private final Supplier<Duration> sinceBoot;
    private final Duration started;
    private final Surveyor surveyor;
    private final GpuFaults faults;
    private final KernelLog log;
    private String storedFaults = "";
    private int gpus;
    private List<Finding> surveyFindings = List.of();
    private boolean hasStepped;

    /**
     * Starts to follow the log of {@code machine}, which is no snapshot.
     *
     * @param sinceBoot the monotonic clock, which on Linux is {@link System#nanoTime}
     */
    public Monitor(Machine machine, Optional<Path> nvidiaSmi, OfferOptions options, Supplier<Duration> sinceBoot)
            throws IOException {
        VisibleHost host = new VisibleHost(machine);
        this.machine = machine;
        this.sinceBoot = sinceBoot;
        this.started = sinceBoot.get();
        this.surveyor = new Surveyor(machine, () -> NodeSurvey.take(machine, nvidiaSmi, options));
        this.faults = storedFaults(host.tree(), host.peekText(BOOT_ID).strip());
        this.log = KernelLog.open(new HostFiles(host.tree()).local(KERNEL_LOG));
    }

    /** A damaged file is written again from the log and from {@code nvidia-smi}. */
    private static GpuFaults storedFaults(Tree host, String bootId) throws IOException {
        try {
            return GpuFaults.read(host).ofBoot(bootId);
        } catch (CdiException damaged) {
            return new GpuFaults(bootId);
        }
    }

    /** Waits until the next step is due. Before the first, this gives the log's old records time to arrive. */
    public void awaitNextStep() throws InterruptedException {
        Thread.sleep((hasStepped ? POLL_INTERVAL : POLL_INTERVAL.dividedBy(4)).toMillis());
    }

    /** Brings the files up to date. It takes at most about two seconds, even if {@code nvidia-smi} hangs. */
    public State step() throws IOException, InterruptedException {
        List<Finding> before = faults.findings();
        for (KernelRecord record : log.take()) {
            faults.add(record, timeOf(record), this::binding);
        }
        hasStepped = true;
        faults.dropRebound(this::binding);
        Optional<Surveyor.Result> result =
                surveyor.poll(sinceBoot.get(), !faults.findings().equals(before), !faults.isEmpty());
        if (result.isPresent()) {
            for (GpuDetails gpu : result.get().survey().report().gpus()) {
                faults.update(gpu, result.get().started(), binding(gpu.card().bus()));
            }
        }
        // The faults come first, because the plugin starts to offer GPUs as soon as there is a layout.
        if (!faults.text().equals(storedFaults) || result.isPresent()) {
            storedFaults = faults.text();
            write(MonitorFile.FAULTS.path(), storedFaults);
        }
        if (result.isPresent()) {
            store(result.get().survey());
        }
        return state();
    }

    @Override
    public void close() {
        log.close();
        surveyor.close();
    }

    /** The log's clock drifts from the monotonic one, so it dates only the records from before this process. */
    private Duration timeOf(KernelRecord record) {
        return !hasStepped && record.time().compareTo(started) < 0 ? record.time() : sinceBoot.get();
    }

    private String binding(String address) {
        return PciGpu.binding(machine, address);
    }

    /** An incomplete survey replaces nothing: one failed GPU must not take the others' profiles and labels with it. */
    private void store(NodeSurvey survey) throws IOException {
        gpus = survey.report().gpus().size();
        surveyFindings = new ArrayList<>(survey.findings());
        if (survey.isComplete() || !hasLayout()) {
            write(MonitorFile.LAYOUT.path(), GpuLayout.of(survey.report()).text());
        }
        if (survey.isComplete() || new Tree(machine).find(MonitorFile.LABELS).isEmpty()) {
            writeLabels(NodeLabels.asFeatureFile(survey.labels()));
        }
    }

    private boolean hasLayout() throws IOException {
        try {
            return GpuLayout.read(new Tree(machine)).isPresent();
        } catch (CdiException damaged) {
            return false;
        }
    }

    /** Health matters more than labels, so a read-only {@code /etc} is only a warning. */
    private void writeLabels(String text) {
        try {
            write(MonitorFile.LABELS, text);
        } catch (IOException e) {
            surveyFindings.add(Code.IO_FAILED.at(
                    MonitorFile.LABELS,
                    "the labels cannot be written: " + reason(e),
                    "make the directory writable, or run the kubectl command that this prints"
                            + Advice.paste("cdi kubernetes labels")));
        } catch (CdiException e) {
            surveyFindings.addAll(e.findings());
        }
    }

    private void write(HostPath file, String text) throws IOException {
        Transaction.of(new Entries(new Tree(machine)).text(file, text, true)).apply();
    }

    private State state() {
        Findings findings = new Findings();
        findings.addAll(faults.findings());
        findings.addAll(surveyFindings);
        log.failure()
                .ifPresent(failure -> findings.add(Code.IO_FAILED.at(
                        KERNEL_LOG,
                        "it cannot be read, so Xid errors go unseen: " + reason(failure),
                        "run as root, with CAP_SYSLOG and access to this device")));
        return new State(
                gpus, findings.toList().stream().map(Findings::softened).toList());
    }

    /** Some of Java's exceptions for files give their reason only by their class. */
    private static String reason(IOException failure) {
        return failure.getClass().getSimpleName() + ": " + failure.getMessage();
    }
}
