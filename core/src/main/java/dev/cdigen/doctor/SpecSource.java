package dev.cdigen.doctor;

import static java.util.Objects.requireNonNull;

import dev.cdigen.document.Text;
import dev.cdigen.finding.Code;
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
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Where the specs to examine come from. */
sealed interface SpecSource {
    SpecSource USUAL = new Directories(List.of());

    /**
     * Reads the specs.
     *
     * @param scans where engines on this host are known to look
     */
    SpecSet read(Survey survey, List<Scan> scans, GenerateLine generate) throws IOException;

    /** One file on the machine that runs the doctor. */
    record LocalFile(Path path) implements SpecSource {
        @Override
        public SpecSet read(Survey survey, List<Scan> scans, GenerateLine generate) throws IOException {
            SpecFile file = SpecFile.parse(Text.read(path), path.toString());
            List<Finding> findings = new ArrayList<>(file.findings());
            SpecFile.checkName(file.name()).ifPresent(findings::add);
            List<Subject> subjects = file.spec().stream()
                    .map(spec -> new Subject(file, spec, spec.devices(), Optional.empty(), generate))
                    .toList();
            return new SpecSet(subjects, List.of(), findings, List.of());
        }
    }

    /** Directories of the host; with none named, those of the engine, or the usual ones if that is not known. */
    record Directories(List<String> named) implements SpecSource {
        public Directories {
            named = List.copyOf(named);
        }

        @Override
        public SpecSet read(Survey survey, List<Scan> scans, GenerateLine generate) throws IOException {
            List<HostPath> usual =
                    Catalog.DEFAULT_DIRECTORIES.stream().map(HostPath::of).toList();
            boolean byEngine = named.isEmpty() && !scans.isEmpty();
            List<HostPath> directories = byEngine
                    ? scans.stream()
                            .flatMap(scan -> scan.directories().stream())
                            .toList()
                    : named.isEmpty()
                            ? usual
                            : named.stream()
                                    .map(path -> survey.machine().requirePath("--spec-dir", path))
                                    .toList();
            if (survey.isSnapshot()) {
                Finding skipped = Code.CHECK_SKIPPED.at(
                        "--snapshot", "a snapshot holds no specs, so none was checked", "name one with --spec");
                return new SpecSet(List.of(), List.of(), List.of(skipped), directories);
            }
            Catalog catalog = Catalog.read(survey.machine(), directories);
            List<Subject> unread = new ArrayList<>();
            for (HostPath directory : usual) {
                if (byEngine && !Scan.anyReaches(scans, directory, survey)) {
                    unread.addAll(news(Catalog.read(survey.machine(), List.of(directory)), catalog, generate));
                }
            }
            return new SpecSet(
                    subjects(catalog, generate),
                    unread,
                    catalog.findings().stream().map(Directories::excused).toList(),
                    directories.isEmpty() ? usual : directories);
        }

        /** Returns the specs that say something other than the engine has. A copy kept for another engine does not. */
        private static List<Subject> news(Catalog unread, Catalog inForce, GenerateLine generate) {
            Set<Spec> known =
                    inForce.devices().values().stream().map(Definition::spec).collect(Collectors.toSet());
            return unread.files().stream()
                    .flatMap(file -> file
                            .spec()
                            .filter(spec -> !known.contains(spec))
                            .map(spec -> subject(file, device -> true, generate))
                            .stream())
                    .toList();
        }

        /** A file that is wholly hidden harms no container, however stale it is. */
        private static List<Subject> subjects(Catalog catalog, GenerateLine generate) {
            Map<SpecFile, Set<String>> winners = catalog.devices().values().stream()
                    .collect(Collectors.groupingBy(
                            Definition::file,
                            Collectors.mapping(winner -> winner.device().name(), Collectors.toSet())));
            return catalog.files().stream()
                    .filter(winners::containsKey)
                    .map(file -> subject(file, requireNonNull(winners.get(file))::contains, generate))
                    .toList();
        }

        private static Subject subject(SpecFile file, Predicate<String> taken, GenerateLine generate) {
            Spec spec = file.spec().orElseThrow();
            List<Device> devices = spec.devices().stream()
                    .filter(device -> taken.test(device.name()))
                    .toList();
            return new Subject(
                    file, spec, devices, Optional.of(HostPath.of(file.name()).parent()), generate);
        }

        private static Finding excused(Finding finding) {
            return Catalog.isDenial(finding)
                    ? Code.CHECK_SKIPPED.at(finding.location(), finding.message(), finding.fix())
                    : finding;
        }
    }
}
