package dev.cdigen.internal.oci;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.host.Resolved;
import dev.cdigen.internal.host.Tree;
import dev.cdigen.internal.spec.SpecFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;

/**
 * Every spec file in a list of directories, and the definition that engines use for each device.
 *
 * <p>Priority and conflicts are as in CDI 1.1.0's {@code pkg/cdi/cache.go} and {@code spec-dirs.go}.
 */
public final class Catalog {
    /** The default directory for specs that outlive a reboot. */
    public static final HostPath STATIC_SPEC_DIR = HostPath.of("/etc/cdi");

    /** The default directory for generated specs. It is empty at each boot, so a spec there never outlives its driver. */
    public static final HostPath DYNAMIC_SPEC_DIR = HostPath.of("/var/run/cdi");

    /** The directories that engines read by default, in rising priority. */
    public static final List<HostPath> USUAL_DIRECTORIES = List.of(STATIC_SPEC_DIR, DYNAMIC_SPEC_DIR);

    /** {@link #USUAL_DIRECTORIES}, as a config spells them. */
    public static final List<String> DEFAULT_DIRECTORIES =
            USUAL_DIRECTORIES.stream().map(HostPath::toString).toList();

    private final List<SpecFile> files = new ArrayList<>();
    private final NavigableMap<String, Definition> devices = new TreeMap<>();
    private final Set<String> conflicts = new HashSet<>();
    private final Set<Finding> denials = new HashSet<>();
    private final Findings findings = new Findings();

    private Catalog() {}

    /** Reads directories, given in rising priority. One that does not exist is empty. */
    public static Catalog read(Machine machine, List<HostPath> directories) {
        Tree tree = new Tree(machine);
        Catalog catalog = new Catalog();
        for (HostPath directory : withoutAliases(tree, directories)) {
            catalog.addDirectory(new SpecDirectory(tree, catalog.findings, catalog.denials).read(directory));
        }
        // As in the engines, a conflict is final: not even a later directory brings the device back.
        catalog.conflicts.forEach(catalog.devices::remove);
        return catalog;
    }

    /** Returns the files that engines open, valid or not, in the order in which they do. */
    public List<SpecFile> files() {
        return Collections.unmodifiableList(files);
    }

    /** Returns the winning definitions by qualified name. */
    public NavigableMap<String, Definition> devices() {
        return Collections.unmodifiableNavigableMap(devices);
    }

    /** Returns whether two files in one directory define the device. */
    public boolean isInConflict(String qualifiedName) {
        return conflicts.contains(qualifiedName);
    }

    /** Returns the findings of each file, and those between files. */
    public List<Finding> findings() {
        return findings.toList();
    }

    /** Returns whether one of the findings says only that this user may not read a file, which may be valid. */
    public boolean isDenial(Finding finding) {
        return denials.contains(finding);
    }

    /** Keeps the last name of each real directory, so that {@code /run/cdi} never shadows its own alias. */
    private static Collection<HostPath> withoutAliases(Tree tree, List<HostPath> directories) {
        Map<HostPath, HostPath> byRealPath = new LinkedHashMap<>();
        for (HostPath directory : directories) {
            HostPath real;
            try {
                real = tree.find(directory).map(Resolved::path).orElse(directory);
            } catch (IOException reportedWhenListed) {
                real = directory;
            }
            byRealPath.remove(real);
            byRealPath.put(real, directory);
        }
        return byRealPath.values();
    }

    private void addDirectory(List<SpecFile> directory) {
        files.addAll(directory);
        Set<SpecFile> siblings = new HashSet<>(directory);
        for (SpecFile file : directory) {
            Map<SpecFile, List<Definition>> overridden = new LinkedHashMap<>();
            for (Definition definition : Definition.allIn(file)) {
                Definition earlier = devices.put(definition.qualifiedName(), definition);
                if (earlier != null) {
                    overridden
                            .computeIfAbsent(earlier.file(), other -> new ArrayList<>())
                            .add(earlier);
                }
            }
            overridden.forEach((other, definitions) -> report(definitions, file, siblings.contains(other)));
        }
    }

    private void report(List<Definition> overridden, SpecFile by, boolean sameDirectory) {
        if (sameDirectory) {
            overridden.forEach(definition -> conflicts.add(definition.qualifiedName()));
            findings.add(Conflicts.describe(overridden, by.name(), "remove one of the two files"));
        } else {
            findings.add(Code.SPEC_SHADOWED.at(
                    overridden.get(0).location(),
                    "engines take " + Definition.summary(overridden) + " from " + by.name() + " instead",
                    "remove the file that is out of date"));
        }
    }
}
