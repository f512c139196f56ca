package dev.cdigen.internal.setup;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.generate.DeviceNaming;
import dev.cdigen.internal.finding.FirstFew;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.oci.Catalog;
import dev.cdigen.internal.option.Key;
import dev.cdigen.internal.option.OptionValues;
import dev.cdigen.internal.spec.SpecFile;
import dev.cdigen.spec.Spec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** The device names in the specs that others wrote, by which containers may be asking when setup replaces those specs. */
final class DeviceNames {
    private final Map<HostPath, List<String>> byFile = new TreeMap<>();

    DeviceNames(Machine machine, OwnSpecs own) throws IOException {
        for (SpecFile file : Catalog.read(machine, own.directories()).files()) {
            file.spec().ifPresent(spec -> byFile.put(HostPath.of(file.name()), of(spec)));
        }
        byFile.keySet().removeAll(own.files());
    }

    /** Picks names such as {@code gpu0} besides the usual ones, if a spec has them or an earlier set-up picked them. */
    OptionValues pickNaming(Optional<OptionValues> earlier) {
        boolean byType = earlier.filter(picked -> picked.isSet(Key.NAMING)).isPresent()
                || byFile.values().stream()
                        .flatMap(List::stream)
                        .anyMatch(name -> name.matches("nvidia\\.com/gpu=(gpu|mig)[\\d:]+"));
        return byType ? OptionValues.NONE.with(Key.NAMING, List.of(DeviceNaming.values())) : OptionValues.NONE;
    }

    /** Warns of each name that no spec has once {@code ours} are written and the {@code replaced} files are gone. */
    List<Finding> lost(Set<HostPath> replaced, Collection<Spec> ours) {
        Set<String> remaining = new HashSet<>();
        ours.forEach(spec -> remaining.addAll(of(spec)));
        byFile.forEach((file, names) -> remaining.addAll(replaced.contains(file) ? List.of() : names));
        List<Finding> findings = new ArrayList<>();
        byFile.forEach((file, names) -> {
            List<String> lost =
                    names.stream().filter(name -> !remaining.contains(name)).toList();
            if (!lost.isEmpty()) {
                findings.add(Code.DEVICE_NAME_LOST.at(
                        file,
                        "setup replaces this spec, so containers can no longer ask for " + FirstFew.of(lost),
                        "ask by another name, or keep those devices alone in a spec with another file name"));
            }
        });
        return findings;
    }

    private static List<String> of(Spec spec) {
        return spec.devices().stream()
                .map(device -> spec.kind() + "=" + device.name())
                .toList();
    }
}
