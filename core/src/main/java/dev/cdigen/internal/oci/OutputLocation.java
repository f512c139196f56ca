package dev.cdigen.internal.oci;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.host.Host;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.spec.SpecFile;
import dev.cdigen.spec.Spec;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Checks, before a spec is written, that engines would read it from that path. */
public final class OutputLocation {
    private OutputLocation() {}

    /** Returns warnings and notes. An output outside the host's root is checked against the local machine. */
    public static List<Finding> check(Machine host, Path output, Spec spec) throws IOException {
        if (!SpecFile.isReadByEngines(output.toString())) {
            return List.of(Code.OUTPUT_NAME.at(
                    output, "engines read only files named *.json or *.yaml", "give it such a name in /etc/cdi"));
        }
        Path file = output.toAbsolutePath().normalize();
        Optional<Path> root = host.localPath(HostPath.ROOT).filter(file::startsWith);
        Machine machine = root.isPresent() ? host : Machine.of(Host.local());
        HostPath directory = HostPath.ROOT
                .resolve(root.map(top -> top.relativize(file)).orElse(file).toString())
                .parent();
        VisibleHost visible = new VisibleHost(machine);
        List<HostPath> names = visible.leadingTo(directory, Catalog.USUAL_DIRECTORIES);
        if (names.isEmpty()) {
            return List.of();
        }
        HostPath last = names.get(names.size() - 1);
        List<Finding> findings = new ArrayList<>(shadowing(machine, last, output, spec));
        for (HostPath name : names) {
            if (!visible.isLink(name)) {
                return findings;
            }
        }
        findings.add(LinkedDirectories.skipped(last));
        return findings;
    }

    private static List<Finding> shadowing(Machine host, HostPath directory, Path output, Spec spec) {
        List<HostPath> usual = Catalog.USUAL_DIRECTORIES;
        Catalog later = Catalog.read(host, usual.subList(usual.indexOf(directory) + 1, usual.size()));
        Map<String, List<Definition>> byFile = spec.devices().stream()
                .map(device -> spec.kind() + "=" + device.name())
                .flatMap(name -> Stream.ofNullable(later.devices().get(name)))
                .collect(Collectors.groupingBy(winner -> winner.file().name(), TreeMap::new, Collectors.toList()));
        return byFile.entrySet().stream()
                .map(winners -> Code.SPEC_SHADOWED.at(
                        output,
                        "engines take " + Definition.summary(winners.getValue()) + " from " + winners.getKey()
                                + " instead",
                        "remove that file and stop what writes it, such as nvidia-cdi-refresh.service"))
                .toList();
    }
}
