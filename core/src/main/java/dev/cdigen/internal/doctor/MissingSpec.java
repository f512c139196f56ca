package dev.cdigen.internal.doctor;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Severity;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.oci.Catalog;
import dev.cdigen.internal.toolkit.NvidiaRuntime;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Checks that some spec defines the GPU. */
final class MissingSpec {
    private static final String DEFAULT_KIND = "nvidia-container-runtime.modes.cdi.default-kind";
    private static final String SPEC_DIRS = "nvidia-container-runtime.modes.cdi.spec-dirs";

    private MissingSpec() {}

    static List<Finding> check(Examination examination) throws IOException {
        if (examination.specs().isOneFile() || !examination.specs().hasNoSpecErrors()) {
            return List.of();
        }
        List<Finding> findings = new ArrayList<>();
        for (ExaminedEngine engine : examination.engines()) {
            Optional<NvidiaRuntime> runtime = engine.mainNvidiaRuntime().filter(NvidiaRuntime::needsSpecs);
            if (runtime.isPresent() && !engine.isConfined()) {
                forRuntime(runtime.get(), examination).ifPresent(findings::add);
            }
        }
        return findings.isEmpty() && !hasGpuSpec(examination) ? forEngines(examination) : findings;
    }

    private static Optional<Finding> forRuntime(NvidiaRuntime runtime, Examination examination) {
        String kind = runtime.string(DEFAULT_KIND, ExaminedSpec.GPU_KIND);
        List<HostPath> directories =
                Lists.map(runtime.strings(SPEC_DIRS, Catalog.DEFAULT_DIRECTORIES), HostPath.ROOT::resolve);
        Catalog specs = Catalog.read(examination.host().machine(), directories);
        if (specs.findings().stream().anyMatch(specs::isDenial)
                || specs.devices().keySet().stream().anyMatch(name -> name.startsWith(kind + "="))) {
            return Optional.empty();
        }
        return Optional.of(missing(
                examination,
                runtime.locate(NvidiaRuntime.MODE),
                "NVIDIA's runtime is in cdi mode, and no spec in " + Phrases.some(directories) + " defines " + kind,
                kind.equals(ExaminedSpec.GPU_KIND)
                                && !directories.isEmpty()
                                && !examination.specs().hasMainGpuSpec()
                        ? examination.generate(directories.get(0).append("nvidia.json"))
                        : "correct its default-kind and spec-dirs, or write such a spec"));
    }

    private static List<Finding> forEngines(Examination examination) throws IOException {
        ExaminedSpecs specs = examination.specs();
        // Engines skip a spec directory that is a symbolic link.
        HostPath place = Lists.first(
                        specs.directories(), directory -> !examination.host().isLink(directory))
                .orElse(specs.directories().get(0));
        String where = Lists.join(" or ", specs.directories(), HostPath::toString);
        HostPath file = place.append("nvidia.json");
        String write = examination.setUpOrGenerate(file);
        if (examination.driver().inventory().isEmpty()) {
            Finding none = Code.SPEC_NONE.at(
                    place, "no spec in " + where + " defines a device", "once the driver is ready, " + write);
            // With a driver that this user cannot see, NVIDIA's runtime may still be serving the GPU.
            boolean served = !examination.host().unreadable().isEmpty() && examination.needsNoSpec();
            return specs.inForce().isEmpty() ? List.of(served ? none : Findings.asWarning(none)) : List.of();
        }
        String message = "the host has an NVIDIA GPU, but no CDI spec in " + where + " offers it to containers";
        return List.of(
                examination.needsNoSpec()
                        ? Code.SPEC_NONE.at(place, message, "NVIDIA's runtime needs none; to use --device, " + write)
                        : missing(examination, place, message, write));
    }

    /** It is an error where there is an engine, since its containers can get no GPU. */
    private static Finding missing(Examination examination, Object location, String message, String fix) {
        Finding missing = Code.SPEC_MISSING.at(location, message, fix);
        return examination.engines().isEmpty() ? missing : Findings.withSeverity(Severity.ERROR, missing);
    }

    private static boolean hasGpuSpec(Examination examination) {
        ExaminedSpecs specs = examination.specs();
        return specs.hasGpus() || specs.unread().stream().anyMatch(ExaminedSpec::isForGpus);
    }
}
