package dev.cdigen.cli;

import dev.cdigen.doctor.Diagnosis;
import dev.cdigen.doctor.Doctor;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Severity;
import dev.cdigen.linker.Image;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "doctor",
        description = "Say why a container does not, or will not, get its GPU. Changes nothing.",
        footer = "  cdi doctor --strict")
final class DoctorCommand extends Action {
    @Option(
            names = "--spec-dir",
            order = 1,
            paramLabel = "DIR",
            split = ",",
            description = "A directory of specs on the host. Repeatable; a later one wins. Default: those that the"
                    + " engine reads, or else /etc/cdi and /var/run/cdi.")
    private List<String> specDirectories = new ArrayList<>();

    @Option(names = "--spec", order = 2, paramLabel = "FILE", description = "Check this one file instead.")
    private @Nullable Path spec;

    @Option(
            names = "--engine",
            order = 3,
            paramLabel = "NAME[:RELEASE]",
            description =
                    "An engine that must read the specs: containerd, cri-o, docker, k3s, podman or rke2, as in"
                            + " podman:4.9.3, or podman@USER if rootless. Commas separate several. Default: those that the host uses.")
    private @Nullable String engines;

    @Option(
            names = "--config",
            order = 4,
            paramLabel = "FILE",
            description = "containerd's root config on the host. Default: /etc/containerd/config.toml, if it exists.")
    private @Nullable String config;

    @Option(
            names = "--image-root",
            order = 5,
            paramLabel = "DIR",
            description = "Also predict what happens in the image that is unpacked in DIR.")
    private @Nullable Path imageRoot;

    @Option(
            names = "--image-program",
            order = 6,
            paramLabel = "PATH",
            description = "The program in the image that loads the driver. Default: /bin/sh.")
    private @Nullable String imageProgram;

    @Option(
            names = "--image-library-path",
            order = 7,
            paramLabel = "DIRS",
            description = "The image's own LD_LIBRARY_PATH. Default: none.")
    private @Nullable String imageLibraryPath;

    @Option(names = "--prometheus", order = 8, description = "Print the result as Prometheus gauges.")
    private boolean prometheus;

    @Mixin
    private final DiscoverFlags discovery = new DiscoverFlags();

    @Mixin
    private final HostOptions host = new HostOptions();

    @Override
    void run(Report report) throws IOException {
        Diagnosis diagnosis = doctor().examine();
        report.add(diagnosis.findings());
        report.print(prometheus ? PrometheusText.of(diagnosis, !report.failed()) : summary(diagnosis));
        report.addMembers(json -> {
            json.writeArrayPropertyStart("engines");
            diagnosis.engines().forEach(json::writeString);
            json.writeEndArray();
            json.writeNumberProperty("gpus", diagnosis.gpuCount());
            json.writeArrayPropertyStart("devices");
            for (String name : diagnosis.deviceNames()) {
                json.writeStartObject();
                json.writeStringProperty("name", name);
                json.writeEndObject();
            }
            json.writeEndArray();
        });
    }

    private Doctor doctor() throws IOException {
        if (spec != null && !specDirectories.isEmpty()) {
            throw usageError("--spec cannot go with --spec-dir");
        }
        if (prometheus && wantsJson()) {
            throw usageError("--prometheus cannot go with --json");
        }
        if (imageRoot == null && (imageProgram != null || imageLibraryPath != null)) {
            throw usageError("--image-program and --image-library-path need --image-root");
        }
        Doctor doctor = Doctor.on(host.host()).withDiscovery(discovery.options());
        doctor = spec == null ? doctor.withSpecDirectories(specDirectories) : doctor.withSpec(spec);
        doctor = engines == null ? doctor : doctor.withEngines(List.of(engines.split(",", -1)));
        doctor = config == null ? doctor : doctor.withContainerdConfig(config);
        return imageRoot == null ? doctor : doctor.withImage(image(imageRoot));
    }

    private Image image(Path root) {
        Image image = imageProgram == null ? Image.at(root) : Image.at(root).withProgram(imageProgram);
        return imageLibraryPath == null ? image : image.withLibraryPath(imageLibraryPath);
    }

    private static String summary(Diagnosis diagnosis) {
        long errors = count(diagnosis, Severity.ERROR);
        long warnings = count(diagnosis, Severity.WARNING);
        boolean skipped = diagnosis.findings().stream().anyMatch(Code.CHECK_SKIPPED::matches);
        return "checked " + counted(diagnosis.deviceNames().size(), "device")
                + diagnosis.containerdConfig().map(path -> " and " + path).orElse("")
                + (diagnosis.engines().isEmpty() ? "" : " for " + String.join(", ", diagnosis.engines())) + ": "
                + (errors + warnings == 0
                        ? "no problem found"
                        : counted(errors, "error") + ", " + counted(warnings, "warning"))
                + (skipped ? "; some checks were skipped\n" : "\n");
    }

    private static long count(Diagnosis diagnosis, Severity severity) {
        return diagnosis.findings().stream()
                .filter(finding -> finding.severity() == severity)
                .count();
    }

    private static String counted(long count, String noun) {
        return count + " " + noun + (count == 1 ? "" : "s");
    }
}
