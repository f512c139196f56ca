package dev.cdigen.doctor;

import static java.util.Objects.requireNonNull;

import dev.cdigen.document.Text;
import dev.cdigen.finding.Finding;
import dev.cdigen.host.internal.HostPath;
import dev.cdigen.registry.internal.Catalog;
import dev.cdigen.registry.internal.Definition;
import dev.cdigen.spec.Device;
import dev.cdigen.spec.Spec;
import dev.cdigen.spec.internal.SpecFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Where the specs to examine come from. */
sealed interface SpecSource {
    SpecSource USUAL = new Directories(List.of());

    /**
     * Reads the specs.
     *
     * @param scanned the directories that engines on this host are known to read
     */
    SpecSet read(Survey survey, List<HostPath> scanned) throws IOException;

    /** One file on the machine that runs the doctor. */
    record LocalFile(Path path) implements SpecSource {
        @Override
        public SpecSet read(Survey survey, List<HostPath> scanned) throws IOException {
            SpecFile file = SpecFile.parse(Text.read(path), path.toString());
            List<Finding> findings = new ArrayList<>(file.findings());
            SpecFile.checkName(file.name()).ifPresent(findings::add);
            List<Subject> subjects = file.spec().stream()
                    .map(spec -> new Subject(file, spec, spec.devices(), Optional.empty()))
                    .toList();
            return new SpecSet(subjects, findings, List.of());
        }
    }

    /** Directories of the host; with none named, every one in which a user could expect an engine to look. */
    record Directories(List<String> named) implements SpecSource {
        public Directories {
            named = List.copyOf(named);
        }

        @Override
        public SpecSet read(Survey survey, List<HostPath> scanned) {
            List<HostPath> directories = named.isEmpty()
                    ? Stream.concat(Catalog.DEFAULT_DIRECTORIES.stream().map(HostPath::of), scanned.stream())
                            .toList()
                    : named.stream()
                            .map(path -> survey.machine().requirePath("--spec-dir", path))
                            .toList();
            if (survey.isSnapshot()) {
                Finding skipped = DoctorCode.CHECK_SKIPPED.at(
                        "--snapshot", "a snapshot holds no specs, so none was checked", "name one with --spec");
                return new SpecSet(List.of(), List.of(skipped), directories);
            }
            Catalog catalog = Catalog.read(survey.machine(), directories);
            return new SpecSet(
                    subjects(catalog),
                    catalog.findings().stream().map(Directories::excused).toList(),
                    directories);
        }

        /** A file that is wholly hidden harms no container, however stale it is. */
        private static List<Subject> subjects(Catalog catalog) {
            Map<SpecFile, Set<String>> winners = catalog.devices().values().stream()
                    .collect(Collectors.groupingBy(
                            Definition::file,
                            Collectors.mapping(winner -> winner.device().name(), Collectors.toSet())));
            return catalog.files().stream()
                    .filter(winners::containsKey)
                    .map(file -> subject(file, requireNonNull(winners.get(file))))
                    .toList();
        }

        private static Subject subject(SpecFile file, Set<String> names) {
            Spec spec = file.spec().orElseThrow();
            List<Device> devices = spec.devices().stream()
                    .filter(device -> names.contains(device.name()))
                    .toList();
            return new Subject(
                    file, spec, devices, Optional.of(HostPath.of(file.name()).parent()));
        }

        private static Finding excused(Finding finding) {
            return Catalog.isDenial(finding)
                    ? DoctorCode.CHECK_SKIPPED.at(finding.location(), finding.message(), finding.fix())
                    : finding;
        }
    }
}
