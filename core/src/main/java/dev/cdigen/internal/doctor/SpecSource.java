package dev.cdigen.internal.doctor;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.finding.MarkedText;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.oci.Catalog;
import dev.cdigen.internal.spec.SpecFile;
import dev.cdigen.internal.text.Text;
import dev.cdigen.spec.Device;
import dev.cdigen.spec.Spec;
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
public sealed interface SpecSource {
    SpecSource USUAL = new Directories(List.of());

    ExaminedSpecs read(VisibleHost host, List<ExaminedEngine> engines) throws IOException;

    /** One file on the machine that runs the doctor. */
    record LocalFile(Path path) implements SpecSource {
        @Override
        public ExaminedSpecs read(VisibleHost host, List<ExaminedEngine> engines) throws IOException {
            SpecFile file = SpecFile.parse(Text.read(path), path.toString());
            List<Finding> findings = new ArrayList<>(file.findings());
            SpecFile.checkName(file.name()).ifPresent(findings::add);
            List<ExaminedSpec> specs = file.spec().stream()
                    .map(spec -> new ExaminedSpec(file, spec, spec.devices(), Optional.empty()))
                    .toList();
            return new ExaminedSpecs(specs, List.of(), findings, List.of());
        }
    }

    /** Directories of the host; with none named, those of each engine, or the usual ones if none is known. */
    record Directories(List<String> named) implements SpecSource {

        public Directories {
            named = List.copyOf(named);
        }

        @Override
        public ExaminedSpecs read(VisibleHost host, List<ExaminedEngine> engines) throws IOException {
            List<List<HostPath>> searches = searches(host, engines);
            List<HostPath> searched =
                    searches.stream().flatMap(List::stream).distinct().toList();
            List<HostPath> directories = searched.isEmpty() ? Catalog.USUAL_DIRECTORIES : searched;
            if (host.isSnapshot()) {
                Finding skipped = Code.CHECK_SKIPPED.at(
                        Option.SNAPSHOT,
                        "a snapshot holds no specs, so none was checked",
                        "name one with " + Option.DOCTOR_SPEC.mention());
                return new ExaminedSpecs(List.of(), List.of(), List.of(skipped), directories);
            }
            List<Catalog> catalogs = Lists.map(searches, search -> Catalog.read(host.machine(), search));
            List<ExaminedSpec> inForce = inForce(catalogs);
            List<ExaminedSpec> unread = new ArrayList<>();
            for (HostPath directory : Catalog.USUAL_DIRECTORIES) {
                if (named.isEmpty() && host.leadingTo(directory, searched).isEmpty()) {
                    unread.addAll(unscannedSpecs(Catalog.read(host.machine(), List.of(directory)), inForce));
                }
            }
            List<Finding> findings = Lists.flatMap(catalogs, Directories::findings);
            return new ExaminedSpecs(inForce, unread, findings, directories);
        }

        /** Returns each engine's list of spec directories. A later directory overrides only within its own list. */
        private List<List<HostPath>> searches(VisibleHost host, List<ExaminedEngine> engines) {
            if (!named.isEmpty()) {
                return List.of(Lists.map(named, path -> host.machine().requirePath(Option.SPEC_DIRECTORIES, path)));
            }
            List<List<HostPath>> ofEngines = engines.stream()
                    .flatMap(engine -> engine.specDirectories().stream())
                    .distinct()
                    .toList();
            return ofEngines.isEmpty() ? List.of(Catalog.USUAL_DIRECTORIES) : ofEngines;
        }

        /** Returns the specs from which an engine takes a device. A wholly overridden file harms no container. */
        private static List<ExaminedSpec> inForce(List<Catalog> catalogs) {
            Map<String, Set<String>> taken = catalogs.stream()
                    .flatMap(catalog -> catalog.devices().values().stream())
                    .collect(Collectors.groupingBy(
                            winner -> winner.file().name(),
                            Collectors.mapping(winner -> winner.device().name(), Collectors.toSet())));
            List<ExaminedSpec> specs = new ArrayList<>();
            for (SpecFile file : Lists.flatMap(catalogs, Catalog::files)) {
                Set<String> devices = taken.remove(file.name());
                if (devices != null) {
                    specs.add(examined(file, devices::contains));
                }
            }
            return specs;
        }

        /** Returns the specs in an unscanned directory, except copies of those in force. */
        private static List<ExaminedSpec> unscannedSpecs(Catalog unread, List<ExaminedSpec> inForce) {
            Set<Spec> known = inForce.stream().map(ExaminedSpec::content).collect(Collectors.toSet());
            return unread.files().stream()
                    .filter(file ->
                            file.spec().filter(spec -> !known.contains(spec)).isPresent())
                    .map(file -> examined(file, device -> true))
                    .toList();
        }

        private static ExaminedSpec examined(SpecFile file, Predicate<String> taken) {
            Spec spec = file.spec().orElseThrow();
            List<Device> devices = Lists.filter(spec.devices(), device -> taken.test(device.name()));
            return new ExaminedSpec(
                    file, spec, devices, Optional.of(HostPath.of(file.name()).parent()));
        }

        private static List<Finding> findings(Catalog catalog) {
            return Lists.map(
                    catalog.findings(),
                    found -> catalog.isDenial(found) ? MarkedText.of(found).as(Code.CHECK_SKIPPED) : found);
        }
    }
}
