package dev.cdigen.internal.doctor;

import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.discover.Mode;
import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Job;
import dev.cdigen.internal.discover.DevNode;
import dev.cdigen.internal.discover.Discovery;
import dev.cdigen.internal.discover.Gpu;
import dev.cdigen.internal.discover.Inventory;
import dev.cdigen.internal.discover.Sources;
import dev.cdigen.internal.finding.Advice;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.state.SetupRecord;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Checks that the specs have the nodes that new ones would have. A node may come long after the boot. */
final class LateNodes {
    private LateNodes() {}

    static List<Finding> check(ExaminedSpec spec, Examination examination) throws IOException {
        Optional<Inventory> driver = examination.driver().inventory();
        if (driver.isEmpty() || !spec.isMainGpuSpec() || !isMeantToBeWhole(spec, examination, driver.get())) {
            return List.of();
        }
        // Other checks report renumbered nodes, and those without which a GPU does not work at all.
        List<String> late = paths(Stream.concat(
                        driver.get().sharedNodes().stream(),
                        driver.get().gpus().stream().filter(spec::offers).flatMap(gpu -> gpu.nodes().stream())))
                .filter(path -> !spec.hasNode(path) && !ExaminedSpec.isEssential(path))
                .toList();
        return StaleNodes.check(spec, examination).isEmpty()
                ? report(spec.file().name(), late, examination.regenerate(spec))
                : List.of();
    }

    /** Checks the further specs that setup keeps, as for InfiniBand. The management spec only repeats the others' nodes. */
    static List<Finding> checkFurtherSpecs(Examination examination) throws IOException {
        Optional<SetupRecord> record = examination.setup().record();
        List<ExaminedSpec> specs = examination.specs().inForce();
        if (record.isEmpty()
                || specs.stream().noneMatch(spec -> spec.directory().isPresent() && spec.isForGpus())) {
            return List.of();
        }
        VisibleHost host = examination.host();
        List<Finding> findings = new ArrayList<>();
        for (DiscoverOptions further : host.attempt(() -> Sources.extras(host.machine(), examination.discovery()))
                .orElse(List.of())) {
            if (further.mode() != Mode.MANAGEMENT) {
                List<String> late = paths(nodes(
                                host,
                                further.withExcludes(examination.discovery().excludes())))
                        .filter(path -> specs.stream().noneMatch(spec -> spec.hasNode(path)))
                        .toList();
                findings.addAll(report(
                        record.get().specDirectory(),
                        late,
                        "write the spec again" + Advice.asRoot(Job.REFRESH.mention())));
            }
        }
        return findings;
    }

    /** Returns false for a spec that may have been narrowed by options which the doctor does not know. On a Jetson,
     * narrowing leaves every library, and so does not show.
     */
    private static boolean isMeantToBeWhole(ExaminedSpec spec, Examination examination, Inventory driver)
            throws IOException {
        DeliveredFiles delivered = examination.delivered(spec);
        return examination.setup().rewrites(spec)
                || (spec.hasNode(ExaminedSpec.UVM_NODE)
                        && driver.gpus().stream().noneMatch(Gpu::integrated)
                        && driver.libraries().stream().allMatch(library -> delivered.provides(library.name())));
    }

    private static Stream<DevNode> nodes(VisibleHost host, DiscoverOptions options) throws IOException {
        try {
            return host.attempt(() -> Discovery.run(host.machine(), options)).stream()
                    .flatMap(inventory -> inventory.devices().stream())
                    .flatMap(device -> device.nodes().stream());
        } catch (CdiException noSuchSpec) {
            return Stream.empty();
        }
    }

    private static Stream<String> paths(Stream<DevNode> nodes) {
        return nodes.map(node -> node.path().toString()).distinct();
    }

    private static List<Finding> report(Object place, List<String> late, String fix) {
        return late.isEmpty()
                ? List.of()
                : List.of(Code.DEVICE_NODE_LEFT_OUT.at(
                        place, "containers do not get " + Phrases.some(late) + ", which the host has", fix));
    }
}
