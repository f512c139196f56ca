package dev.cdigen.cli;

import dev.cdigen.Cdi;
import dev.cdigen.doctor.Diagnosis;
import dev.cdigen.doctor.Doctor;
import dev.cdigen.doctor.Proof;
import dev.cdigen.engine.ContainerEngine;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Severity;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.text.Members;
import dev.cdigen.linker.Image;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

final class DoctorCommand extends Action {
    private final Flag<String> specDirectories = add(Flag.text(
                    "--spec-dir DIR",
                    "Check the specs in DIR (default: where the engines look). Repeatable; a later one wins.")
            .listed());

    private final Flag<Path> spec = add(Flag.path("--spec FILE", "Check only this spec."));

    private final Flag<String> engines = add(Flag.text(
                    "--engine NAME[:RELEASE]",
                    "Check only these engines: {values}. Write podman:4.9.3 for a release, podman@USER if rootless.")
            .listed()
            .suggesting(ContainerEngine.names()));

    private final Flag<String> config =
            add(Flag.text("--config FILE", "containerd's main config (default: the one that it is started with).")
                    .rare());

    private final Flag<Path> imageRoot =
            add(Flag.path("--image-root DIR", "Also predict what happens in the image that is unpacked in DIR."));

    private final Flag<String> imageProgram =
            add(Flag.text("--image-program PATH", "The program in the image that loads the driver (default: /bin/sh).")
                    .rare());

    private final Flag<String> imageLibraryPath =
            add(Flag.text("--image-library-path DIRS", "The image's own LD_LIBRARY_PATH (default: none).")
                    .rare());

    private final Flag<Boolean> run = add(
            Flag.toggle("--run", "Also try CUDA in real containers, with --gpus and each other way to ask for a GPU."));

    private final Flag<Integer> runTimeout =
            add(Flag.number("--run-timeout SECONDS", "How long each container of --run may take (default: 120).")
                    .rare());

    private final Flag<Boolean> prometheus = add(Flag.toggle("--prometheus", "Print the result as Prometheus gauges."));

    private final DiscoverFlags discovery = includeShowing(new DiscoverFlags());

    private final HostFlags host = includeShowing(new HostFlags(), "--root");

    DoctorCommand() {
        super("doctor", "Say why a container gets no GPU, and what to do.%nIt changes nothing.", "cdi doctor");
    }

    @Override
    void run(Report report) throws IOException {
        Doctor doctor = doctor();
        Diagnosis diagnosis = doctor.examine();
        List<Finding> findings = new ArrayList<>(diagnosis.findings());
        if (run.isOn()) {
            Proof proof = runTimeout.isGiven() ? doctor.prove(Duration.ofSeconds(runTimeout.get())) : doctor.prove();
            findings.addAll(proof.findings());
            if (!prometheus.isOn()) {
                ProofSummary.addTo(report, proof);
            }
        }
        report.keepNotes();
        report.add(findings);
        report.print(
                prometheus.isOn()
                        ? PrometheusText.of(diagnosis, findings, !report.failed())
                        : summary(diagnosis, findings));
        report.addMembers(Members.with("engines", diagnosis.engines())
                .and("gpus", diagnosis.gpuCount())
                .and("devices", Lists.map(diagnosis.deviceNames(), name -> Map.of("name", name))));
    }

    private Doctor doctor() throws IOException {
        if (spec.isGiven() && specDirectories.isGiven()) {
            throw new UsageException("--spec cannot go with --spec-dir");
        }
        if (prometheus.isOn() && wantsJson()) {
            throw new UsageException("--prometheus cannot go with --json");
        }
        if (runTimeout.isGiven() && (!run.isOn() || runTimeout.get() < 1)) {
            throw new UsageException("--run-timeout needs --run, and at least 1 second");
        }
        if (!imageRoot.isGiven() && (imageProgram.isGiven() || imageLibraryPath.isGiven())) {
            throw new UsageException("--image-program and --image-library-path need --image-root");
        }
        Doctor doctor = Cdi.doctor(host.host()).withDiscovery(discovery.options());
        doctor = spec.isGiven() ? doctor.withSpec(spec.get()) : doctor.withSpecDirectories(specDirectories.values());
        doctor = engines.isGiven() ? doctor.withEngines(engines.values()) : doctor;
        doctor = config.applyTo(doctor, Doctor::withContainerdConfig);
        return imageRoot.isGiven() ? doctor.withImage(image(imageRoot.get())) : doctor;
    }

    private Image image(Path root) {
        Image image = imageProgram.applyTo(Image.at(root), Image::withProgram);
        return imageLibraryPath.applyTo(image, Image::withLibraryPath);
    }

    private static String summary(Diagnosis diagnosis, List<Finding> findings) {
        long errors = count(findings, Severity.ERROR);
        long warnings = count(findings, Severity.WARNING);
        List<String> skipped = diagnosis.findings().stream()
                .filter(finding -> Code.CHECK_SKIPPED.matches(finding) || Code.ENGINE_NOT_UNDERSTOOD.matches(finding))
                .map(finding ->
                        finding.spelled(new CommandLineSpelling(List::of)).location())
                .distinct()
                .toList();
        List<String> asked = diagnosis.askedEngines();
        return "checked " + counted(diagnosis.deviceNames().size(), "device")
                + diagnosis.containerdConfig().map(path -> " and " + path).orElse("")
                + (diagnosis.engines().isEmpty() ? "" : " for " + String.join(", ", diagnosis.engines())) + ": "
                + (errors + warnings == 0
                        ? "no problem found"
                        : counted(errors, "error") + ", " + counted(warnings, "warning"))
                + (asked.isEmpty()
                        ? (diagnosis.engines().isEmpty() ? "" : "; only files were read")
                        : "; asked the running " + String.join(", ", asked))
                + (skipped.isEmpty() ? "\n" : "; some checks were skipped, for " + String.join(", ", skipped) + "\n");
    }

    private static long count(List<Finding> findings, Severity severity) {
        return findings.stream()
                .filter(finding -> finding.severity() == severity)
                .count();
    }

    private static String counted(long count, String noun) {
        return count + " " + noun + (count == 1 ? "" : "s");
    }
}
