package dev.cdigen.internal.discover;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.elf.SystemDirectories;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.ContainerPath;
import dev.cdigen.internal.host.Elf;
import dev.cdigen.internal.host.HostPath;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Adds what a source's files need in order to work: their dependencies, their aliases and their Nix store paths. */
final class DriverClosure {
    private DriverClosure() {}

    /** Completes {@code files}, and reports an error unless {@code libcuda} is among them. */
    static FileSet of(HostView host, DriverFiles files, Findings findings) throws IOException {
        SonameConflicts.resolve(host, files, findings);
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
}
