package dev.cdigen.internal.discover;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.elf.LibraryNames;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.HostPath;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Settles between files that claim one SONAME, as JetPack 7's builds of {@code libcuda} for Orin and for Thor do. The one
 * that the host's loader takes stays. The others go, since a container's {@code ldconfig} could choose any that is there.
 */
final class RivalBuilds {
    private RivalBuilds() {}

    static void settle(HostView host, DriverFiles files, Findings findings) throws IOException {
        for (Map.Entry<String, List<DriverFile>> claim : claims(files).entrySet()) {
            String soname = claim.getKey();
            List<DriverFile> claimants = claim.getValue();
            List<DriverFile> others = rivals(claimants.get(0).source().path(), claimants);
            if (others.isEmpty()) {
                continue;
            }
            Optional<HostPath> inUse = host.libraryDirectories().loaded(soname);
            List<DriverFile> losers =
                    inUse.map(winner -> rivals(winner, claimants)).orElse(claimants);
            if (losers.size() == claimants.size()) {
                findings.add(Code.LIBRARY_AMBIGUOUS.at(
                        others.get(0).origin(),
                        claimants.get(0).source().path() + " and "
                                + others.get(0).source().path() + " are both " + soname
                                + ", and the host's loader takes neither",
                        "leave the wrong one out with " + Option.EXCLUDES.mention()));
            } else if (!losers.isEmpty()) {
                losers.forEach(files::remove);
                findings.add(Code.FILE_LEFT_OUT.at(
                        losers.get(0).origin(),
                        losers.get(0).source().path() + " is left out, as the host's " + soname + " is "
                                + inUse.orElseThrow(),
                        "to use it instead, name its directory with " + Option.LIBRARY_SEARCH_PATHS.mention()));
            }
        }
    }

    /** Returns the entries for each of the driver's SONAMEs that several files have, sorted. */
    private static Map<String, List<DriverFile>> claims(DriverFiles files) {
        Map<String, HostPath> firstFiles = new HashMap<>();
        Set<String> shared = new HashSet<>();
        for (DriverFile file : files.unordered()) {
            HostPath first = firstFiles.putIfAbsent(file.soname(), file.source().path());
            if (first != null && !first.equals(file.source().path())) {
                shared.add(file.soname());
            }
        }
        shared.removeIf(soname -> !Dependencies.isPlainLibraryName(soname) || !LibraryNames.isDriverOwn(soname));
        return files.where(file -> shared.contains(file.soname()) && isLoadable(file)).stream()
                .collect(Collectors.groupingBy(DriverFile::soname, TreeMap::new, Collectors.toList()));
    }

    private static boolean isLoadable(DriverFile file) {
        String name = file.source().path().name();
        // A file under the development name is a copy that someone made, and no loader looks for it.
        boolean isCopy = name.endsWith(".so") && file.soname().startsWith(name + ".");
        return file.elf().orElseThrow().bits() == 64 && !isCopy && !LibraryIndex.isPlugin(file);
    }

    private static List<DriverFile> rivals(HostPath build, List<DriverFile> claimants) {
        return claimants.stream()
                .filter(file ->
                        !isSameBuild(build.toString(), file.source().path().toString()))
                .toList();
    }

    /** Where links were copied as files, {@code libcuda.so.1} is the {@code libcuda.so.1.1} beside it. */
    private static boolean isSameBuild(String one, String other) {
        return one.equals(other) || one.startsWith(other + ".") || other.startsWith(one + ".");
    }
}
