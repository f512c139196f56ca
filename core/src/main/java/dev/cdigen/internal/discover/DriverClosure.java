package dev.cdigen.internal.discover;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.elf.SystemDirectories;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.ContainerPath;
import dev.cdigen.internal.host.Elf;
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

/** Adds what a source's files need in order to work: their dependencies, their aliases and their Nix store paths. */
final class DriverClosure {
    private DriverClosure() {}

    /** Completes {@code files}, and reports an error unless {@code libcuda} is among them. */
    static FileSet of(HostView host, DriverFiles files, Findings findings) throws IOException {
        resolveSonameConflicts(host, files, findings);
        Dependencies dependencies = new Dependencies(host, files);
        dependencies.addAll();
        Aliases.addTo(files);
        NixStore.addTo(host.roots(), files, findings);
        LibraryIndex libraries = new LibraryIndex(files.all(), dependencies.requested());
        if (!libraries.hasLibcuda()) {
            findings.add(noLibcuda(host));
        }
        Set<String> essential = libraries.neededByLibcuda();
        dependencies.missing().forEach((name, requester) -> {
            Code code = essential.contains(name) ? Code.DRIVER_INCOMPLETE : Code.FILE_LEFT_OUT;
            findings.add(code.at(
                    requester.origin(),
                    requester.path().name() + " needs " + name + ", which is not on the host or is ignored",
                    "install it, or name its directory with " + Option.LIBRARY_SEARCH_PATHS.mention()));
        });
        addGbmBackends(files);
        reportStillVisible(files, findings);
        return new FileSet(List.copyOf(files.all()), libraries.toList());
    }

    private static Finding noLibcuda(HostView host) {
        if (!host.options().excludes().isEmpty()) {
            return Code.DRIVER_MISSING.at(
                    Option.EXCLUDES, "no libcuda is left, and the GPU does not work without it", "narrow the patterns");
        }
        return Code.DRIVER_MISSING.at(
                host.roots().inDriver("/"),
                "no list row leads to a libcuda that is a 64-bit ELF file",
                "check " + Option.DRIVER_ROOT.mention() + " and " + Option.CSV_IGNORE_PATTERNS.mention()
                        + ", or list it as \"sym, DIRECTORY/libcuda.so.1\"");
    }

    private static void reportStillVisible(DriverFiles files, Findings findings) {
        for (HostPath excluded : files.excluded()) {
            files.all().stream()
                    .filter(file -> file.isDirectory()
                            && excluded.startsWith(file.source().path()))
                    .findFirst()
                    .ifPresent(directory -> findings.add(Code.PATTERN_UNUSED.at(
                            Option.EXCLUDES,
                            excluded + " can still be seen in " + directory.path() + ", which is mounted whole",
                            "exclude that directory too, if containers can do without it")));
        }
    }

    /** Adds the GBM backends to each distribution's library directory, since Mesa looks nowhere else. */
    private static void addGbmBackends(DriverFiles files) {
        for (DriverFile file : files.where(file -> file.path().name().endsWith("_gbm.so"))) {
            String name = file.path().name();
            Optional<Elf> library = file.elf().filter(elf -> elf.bits() == 64);
            if (library.isPresent() && file.path().parent().name().equals("gbm")) {
                // These are Debian's, Red Hat's and Arch's. /usr/lib64 is left out: on Arch it is a link, which some
                // builds of crun refuse.
                for (String directory :
                        List.of("/usr/lib/" + SystemDirectories.triplet(library.get()), "/lib64", "/usr/lib")) {
                    files.offer(
                            file.at(ContainerPath.of(directory).append("gbm").append(name)));
                }
            }
        }
    }

    /**
     * Resolves conflicts between files with one SONAME, such as JetPack 7's builds of {@code libcuda} for Orin and for
     * Thor. It keeps the one that the host's loader uses, and drops the rest, since a container's {@code ldconfig} could
     * pick any.
     */
    private static void resolveSonameConflicts(HostView host, DriverFiles files, Findings findings) throws IOException {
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
