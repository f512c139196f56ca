package dev.cdigen.linker;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.internal.Findings;
import dev.cdigen.host.internal.Elf;
import dev.cdigen.host.internal.HostPath;
import dev.cdigen.host.internal.Machine;
import dev.cdigen.host.internal.Resolved;
import dev.cdigen.linker.internal.LibraryNames;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Finds the faults that a spec has whatever the image, by applying it to an empty one. */
final class SpecCheck {
    static final String LIBC = "libc.so.6";

    private SpecCheck() {}

    static List<Finding> findings(Machine host, Edits edits, String location) throws IOException {
        Container container = Container.startEmpty(host, edits);
        Findings findings = new Findings();
        container.obstacles().stream()
                .filter(obstacle -> obstacle.code() == Code.LINK_IS_MOUNT)
                .forEach(obstacle -> findings.add(obstacle.at(location)));
        if (edits.hooks().stream().anyMatch(NvidiaHook::updatesCache)) {
            foreignLibc(container, location).ifPresent(findings::add);
        }
        mixedLibc(container.view(), location).ifPresent(findings::add);
        return findings.toList();
    }

    private static Optional<Finding> foreignLibc(Container container, String location) throws IOException {
        View view = container.view();
        Optional<HostPath> libc = container.cache().anyPath(LIBC);
        if (libc.isEmpty()) {
            libc = MountedFiles.find(view, LIBC);
        }
        return libc.map(path -> Code.LOADER_FOREIGN_LIBC.at(
                location,
                "the spec mounts a libc at " + path + " and has the update-ldcache hook, which can make it the libc of"
                        + " an image; every program there then dies with a GLIBC_PRIVATE symbol error",
                "write the spec anew with cdi generate, or drop the mount or the hook"));
    }

    private static Optional<Finding> mixedLibc(View view, String location) throws IOException {
        for (HostPath path : MountedFiles.of(view)) {
            Optional<Resolved> file =
                    LibraryNames.isDriverOwn(path.name()) ? view.tree().findFile(path) : Optional.empty();
            Optional<Elf> elf =
                    file.isEmpty() ? Optional.empty() : view.elf(file.get().path());
            for (String directory :
                    elf.isEmpty() ? List.<String>of() : SearchPath.runPath(view.tree(), path, elf.get())) {
                if (view.tree().findFile(HostPath.of(directory).append(LIBC)).isPresent()) {
                    return Optional.of(Code.LOADER_MIXED_LIBC.at(
                            location,
                            "the run path of " + path + " reaches the host's glibc in " + directory
                                    + ", parts of which can then load beside an image's libc and fail",
                            "write the spec anew with cdi generate, or drop the mount of that glibc"));
                }
            }
        }
        return Optional.empty();
    }
}
