package dev.cdigen.internal.discover;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Machine;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Resolves conflicts between files with one SONAME, such as JetPack 7's builds of {@code libcuda} for Orin and for
 * Thor. It keeps the one that the host's loader uses, and drops the rest, since a container's {@code ldconfig} could
 * pick any.
 */
final class SonameConflicts {
    private SonameConflicts() {}

    static void resolve(HostView host, DriverFiles files, Findings findings) throws IOException {
        Machine machine = host.roots().machine();
        for (Map.Entry<String, List<DriverFile>> conflict :
                filesBySharedSoname(files).entrySet()) {
            String soname = conflict.getKey();
            List<DriverFile> candidates = conflict.getValue();
            List<DriverFile> others = otherBuilds(candidates.get(0).source().path(), candidates, machine);
            if (others.isEmpty()) {
                continue;
            }
            Optional<HostPath> inUse = host.libraryDirectories().loaded(soname);
            List<DriverFile> dropped = inUse.isPresent() ? otherBuilds(inUse.get(), candidates, machine) : candidates;
            if (dropped.size() == candidates.size()) {
                findings.add(Code.LIBRARY_AMBIGUOUS.at(
                        others.get(0).origin(),
                        candidates.get(0).source().path() + " and "
                                + others.get(0).source().path() + " are both " + soname
                                + ", and the host's loader takes neither",
                        "leave the wrong one out with " + Option.EXCLUDES.mention()));
            } else if (!dropped.isEmpty()) {
                dropped.forEach(files::remove);
                findings.add(Code.FILE_LEFT_OUT.at(
                        dropped.get(0).origin(),
                        dropped.get(0).source().path() + " is left out, as the host's " + soname + " is "
                                + inUse.orElseThrow(),
                        "to use it instead, name its directory with " + Option.LIBRARY_SEARCH_PATHS.mention()));
            }
        }
    }

    /** Returns the entries for each of the driver's SONAMEs that several files have, sorted. */
    private static Map<String, List<DriverFile>> filesBySharedSoname(DriverFiles files) {
        Map<String, HostPath> firstFiles = new HashMap<>();
        Set<String> shared = new HashSet<>();
        for (DriverFile file : files.unordered()) {
            HostPath first = firstFiles.putIfAbsent(file.soname(), file.source().path());
            if (first != null && !first.equals(file.source().path())) {
                shared.add(file.soname());
            }
        }
        shared.removeIf(soname -> !Dependencies.isDriverLibrary(soname));
        return files.where(file -> shared.contains(file.soname()) && isLoadable(file)).stream()
                .collect(Collectors.groupingBy(DriverFile::soname, TreeMap::new, Collectors.toList()));
    }

    private static boolean isLoadable(DriverFile file) {
        String name = file.source().path().name();
        // A regular file under the development name is a manual copy, which no loader looks for.
        boolean isCopy = name.endsWith(".so") && file.soname().startsWith(name + ".");
        return file.elf().orElseThrow().bits() == 64 && !isCopy && !LibraryIndex.isPlugin(file);
    }

    private static List<DriverFile> otherBuilds(HostPath build, List<DriverFile> candidates, Machine machine)
            throws IOException {
        List<DriverFile> others = new ArrayList<>();
        for (DriverFile file : candidates) {
            HostPath path = file.source().path();
            if (!isSameBuild(build.toString(), path.toString()) && !areHardLinks(build, path, machine)) {
                others.add(file);
            }
        }
        return others;
    }

    /** Returns whether two names are one file. A snapshot has no inodes, and tells by the digests that its scan asked for. */
    private static boolean areHardLinks(HostPath one, HostPath other, Machine machine) throws IOException {
        if (!machine.isSnapshot()
                && !Files.isSameFile(
                        machine.localPath(one).orElseThrow(),
                        machine.localPath(other).orElseThrow())) {
            return false;
        }
        try {
            Optional<String> digest = machine.digest(one);
            return digest.isPresent() && digest.equals(machine.digest(other));
        } catch (CdiException tooLargeForADigest) {
            return true;
        }
    }

    /** Treats {@code libcuda.so.1} and {@code libcuda.so.1.1} as one build, since links get copied as files. */
    private static boolean isSameBuild(String one, String other) {
        return one.equals(other) || one.startsWith(other + ".") || other.startsWith(one + ".");
    }
}
