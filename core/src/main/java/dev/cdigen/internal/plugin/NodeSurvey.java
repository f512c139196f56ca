package dev.cdigen.internal.plugin;

import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.discover.DriverFacts;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.gpu.ProcDriver;
import dev.cdigen.internal.host.DetailedReport;
import dev.cdigen.internal.host.GpuDetails;
import dev.cdigen.internal.host.GpuReport;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.host.Tree;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.option.Key;
import dev.cdigen.internal.option.OptionAccess;
import dev.cdigen.internal.option.OptionValues;
import dev.cdigen.internal.state.DefaultsFile;
import dev.cdigen.internal.state.SetupRecord;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;

/**
 * One look at a node's GPUs, which wakes any that is suspended.
 *
 * @param report what {@code nvidia-smi} said or, if it gave no answer, the little that {@code /proc} has
 * @param findings why {@code nvidia-smi} gave no answer
 */
public record NodeSurvey(DetailedReport report, SortedMap<String, String> labels, List<Finding> findings) {
    private static final HostPath CONTROL_NODE = HostPath.of("/dev/nvidiactl");
    private static final HostPath WSL_NODE = HostPath.of("/dev/dxg");

    /** Looks at {@code machine}. Only the local one has its own {@code nvidia-smi} run, if none is {@code given}. */
    public static NodeSurvey take(Machine machine, Optional<Path> given, OfferOptions options) throws IOException {
        VisibleHost host = new VisibleHost(machine);
        OptionValues remembered = rememberedOptions(host.tree());
        DriverFacts driver = driverFacts(machine, remembered);
        GpuReport proc = ProcDriver.read(host.tree());
        DetailedReport report = DetailedReport.of(proc);
        List<Finding> findings = List.of();
        Optional<DriverFacts.Jetson> jetson = driver.jetson();
        boolean hasNode =
                host.peek(CONTROL_NODE).isPresent() || host.peek(WSL_NODE).isPresent();
        // nvidia-smi loads the driver if it can, which a command that only reads must not cause.
        if (given.isPresent() || hasPciGpu(proc) || (hasNode && jetson.isEmpty())) {
            try {
                report = DetailedReport.ask(given.isPresent() ? given.get() : ownProgram(machine, remembered, driver));
            } catch (CdiException e) {
                findings = e.findings();
            }
        }
        NodeLabels labels = new NodeLabels(host, options);
        return new NodeSurvey(report, jetson.isPresent() ? labels.of(jetson.get()) : labels.of(report), findings);
    }

    /** Returns where the host has {@code nvidia-smi}, given where setup was told that the driver is. */
    static Optional<HostPath> installedNvidiaSmi(Machine machine) throws IOException {
        return driverFacts(machine, rememberedOptions(new Tree(machine))).nvidiaSmi();
    }

    /** Returns whether this may replace what an earlier survey found. */
    boolean isComplete() {
        return findings.isEmpty() && report.gpus().stream().noneMatch(GpuDetails::isGarbled);
    }

    /** An Orin's display controller has the same driver, but is on no PCI bus. */
    private static boolean hasPciGpu(GpuReport proc) {
        return proc.gpus().stream()
                .anyMatch(card -> !card.bus().isEmpty() && !card.bus().startsWith("0000:00:00"));
    }

    /** A damaged record is left for the doctor and the boot unit to report. It must not keep the GPUs from the pods. */
    private static OptionValues rememberedOptions(Tree host) throws IOException {
        DefaultsFile defaults = DefaultsFile.read(host);
        try {
            return SetupRecord.read(host)
                    .map(record -> record.options(defaults))
                    .orElse(defaults.options());
        } catch (CdiException damaged) {
            return defaults.options();
        }
    }

    private static DriverFacts driverFacts(Machine machine, OptionValues remembered) throws IOException {
        return new DriverFacts(machine, OptionAccess.with(DiscoverOptions.defaults(), remembered));
    }

    private static Path ownProgram(Machine machine, OptionValues remembered, DriverFacts driver) throws IOException {
        Optional<String> installed = driver.nvidiaSmi().map(HostPath::toString);
        return remembered
                .find(Key.NVIDIA_SMI)
                .or(() -> installed)
                .filter(program -> machine.isLocal())
                .map(Path::of)
                .orElseThrow(() -> new CdiException(List.of(Findings.softened(Code.NVIDIA_SMI_NEEDED.at(
                        "nvidia-smi",
                        "it was not run, so the GPUs' memory, family, MIG devices and NVLinks are unknown",
                        "name it with " + Option.NVIDIA_SMI.mention())))));
    }
}
