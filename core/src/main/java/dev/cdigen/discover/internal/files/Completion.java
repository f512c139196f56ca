package dev.cdigen.discover.internal.files;

import dev.cdigen.discover.internal.source.FileSet;
import dev.cdigen.discover.internal.source.HostView;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Option;
import dev.cdigen.finding.internal.Findings;
import java.io.IOException;
import java.util.List;
import java.util.Set;

/** Turns the files that a source names into a driver that works: with its dependencies, its aliases and its store paths. */
public final class Completion {
    private Completion() {}

    /** Completes {@code files}, and reports an error unless {@code libcuda} is among them. */
    public static FileSet of(HostView host, DriverFiles files, Findings findings) throws IOException {
        Dependencies dependencies = new Dependencies(host, files);
        dependencies.addAll();
        Aliases.addTo(files);
        NixStore.addTo(host.roots(), files, findings);
        LibraryIndex libraries = new LibraryIndex(files.all(), dependencies.requested());
        if (!libraries.hasLibcuda()) {
            findings.add(Code.DRIVER_MISSING.at(
                    host.roots().inDriver("/"),
                    "no list row leads to a libcuda that is a 64-bit ELF file",
                    "check " + Option.DRIVER_ROOT + " and " + Option.CSV_IGNORE_PATTERNS
                            + ", or list it as \"sym, DIRECTORY/libcuda.so.1\""));
        }
        Set<String> essential = libraries.neededByLibcuda();
        dependencies.missing().forEach((name, requester) -> {
            Code code = essential.contains(name) ? Code.DRIVER_INCOMPLETE : Code.FILE_LEFT_OUT;
            findings.add(code.at(
                    requester.origin(),
                    requester.path().name() + " needs " + name + ", which is not on the host or is ignored",
                    "install it, or name its directory with " + Option.LIBRARY_SEARCH_PATHS));
        });
        return new FileSet(List.copyOf(files.all()), libraries.toList());
    }
}
