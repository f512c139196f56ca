package dev.cdigen.internal.ldso;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Job;
import dev.cdigen.internal.elf.LibraryNames;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.Elf;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.spec.Spec;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Finds the linking problems that a spec causes in every image, by applying it to an empty one. */
public final class SpecLinkCheck {
    static final String LIBC = "libc.so.6";

    private SpecLinkCheck() {}

    public static List<Finding> findings(Machine host, Spec spec, String location) throws IOException {
        LinkingEdits edits = LinkingEdits.of(spec);
        SimulatedContainer container = SimulatedContainer.startEmpty(host, edits);
        Findings findings = new Findings();
        container.problems().stream()
                .filter(problem -> problem.code() == Code.LINK_IS_MOUNT)
                .forEach(problem -> findings.add(problem.at(location)));
        if (edits.hooks().stream().map(NvidiaHookCall::new).anyMatch(NvidiaHookCall::updatesCache)) {
            foreignLibc(container, location).ifPresent(findings::add);
        }
        mixedLibc(container.view(), location).ifPresent(findings::add);
        return findings.toList();
    }

    private static Optional<Finding> foreignLibc(SimulatedContainer container, String location) throws IOException {
        ContainerFiles view = container.view();
        Optional<HostPath> libc = container.cache(LibraryCache.FILE).anyPath(LIBC);
        if (libc.isEmpty()) {
            libc = view.findMounted(LIBC);
        }
        return libc.map(path -> Code.LOADER_FOREIGN_LIBC.at(
                location,
                "the spec mounts a libc at " + path
                        + " and has the update-ldcache hook, which together can crash every program in an image",
                "write the spec again with " + Job.GENERATE.mention() + ", or drop the mount or the hook"));
    }

    private static Optional<Finding> mixedLibc(ContainerFiles view, String location) throws IOException {
        for (HostPath path : view.mountedFiles()) {
            Optional<Elf> elf = LibraryNames.isDriverOwn(path.name()) ? view.elfAt(path) : Optional.empty();
            for (String directory :
                    elf.isEmpty() ? List.<String>of() : SearchPath.runPath(view.tree(), path, elf.get())) {
                if (view.tree().findFile(HostPath.of(directory).append(LIBC)).isPresent()) {
                    return Optional.of(Code.LOADER_MIXED_LIBC.at(
                            location,
                            "the run path of " + path + " reaches the host's glibc in " + directory
                                    + ", parts of which can then load beside an image's libc and fail",
                            "write the spec again with " + Job.GENERATE.mention()
                                    + ", or drop the mount of that glibc"));
                }
            }
        }
        return Optional.empty();
    }
}
