package dev.cdigen.internal.ldso;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Job;
import dev.cdigen.finding.Option;
import dev.cdigen.generate.Loader;
import dev.cdigen.internal.elf.LdSoConf;
import dev.cdigen.internal.elf.LibraryNames;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.HostPath;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Compares an image's libraries without a spec and with it, and reports the differences. */
final class ImageComparison {
    static final String OUR_SPEC = "use a spec from " + Job.GENERATE.mention() + " with its default loader";

    /** A link that selects the GPU vendor's GLX library, so a spec is expected to change it. */
    private static final String ANY_VENDOR = "libGLX_indirect.so.0";

    private final String location;
    private final SimulatedContainer container;
    private final Findings findings = new Findings();

    ImageComparison(String location, SimulatedContainer container) {
        this.location = location;
        this.container = container;
        // A runtime stops at its first error, and later ones often only follow from it.
        for (SimulatedContainer.StartProblem problem : container.problems()) {
            if (!findings.hasErrors()) {
                findings.add(problem.at(location));
            }
        }
    }

    List<Finding> withoutLoader() {
        add(
                Code.IMAGE_STATIC,
                "no dynamic program was found in the image, so the spec cannot harm it, and it cannot load the driver",
                "check that the directory is the image's root");
        return findings.toList();
    }

    List<Finding> compare(LdSo before, LdSo after) throws IOException {
        if (container.starts() && !crashes(before, after)) {
            for (String name : before.libraries().keySet()) {
                if (LibraryNames.isDriverOwn(name) ? isHidden(name, after) : !name.equals(ANY_VENDOR)) {
                    compare(name, before, after);
                }
            }
            findings.addAll(DriverLoadCheck.findings(after, location));
        }
        return findings.toList();
    }

    /** Returns whether a Jetson library that the image added is hidden by a directory that the spec mounts. */
    private static boolean isHidden(String name, LdSo after) throws IOException {
        return !LibraryNames.isDesktopDriver(name) && after.find(name).isEmpty();
    }

    /** Reports a replaced libc or loader. A loader works only with the libc of its own build. */
    private boolean crashes(LdSo before, LdSo after) throws IOException {
        for (String name : List.of(SpecLinkCheck.LIBC, before.program().loader().name())) {
            Optional<LoadedFile> original = before.find(name);
            Optional<LoadedFile> now = after.find(name);
            if (original.isPresent() && now.isPresent() && differ(before, original.get(), after, now.get())) {
                add(
                        Code.LOADER_FOREIGN_LIBC,
                        "every dynamic program in the image will die at start: " + name + " was "
                                + original.get().source() + " and becomes "
                                + now.get().chain(),
                        fix(before, original.get(), after));
                return true;
            }
        }
        return false;
    }

    private void compare(String name, LdSo before, LdSo after) throws IOException {
        LoadedFile original = before.find(name).orElseThrow();
        Optional<LoadedFile> now = after.find(name).filter(found -> found.elf().isPresent());
        if (now.isEmpty()) {
            add(
                    Code.IMAGE_LIBRARY_LOST,
                    name + " was " + original.chain() + "; with the spec the loader looks in "
                            + after.searchPath().describe() + ", and finds none",
                    fix(before, original, after));
        } else if (differ(before, original, after, now.get())) {
            add(
                    Code.IMAGE_LIBRARY_SHADOWED,
                    name + " was " + original.source() + " and becomes "
                            + now.get().chain(),
                    fix(before, original, after));
        }
    }

    /**
     * Returns whether two lookups end at different files. A byte-identical glibc counts as the same file; other
     * libraries are too large to compare.
     */
    private static boolean differ(LdSo before, LoadedFile original, LdSo after, LoadedFile now) throws IOException {
        if (original.source().equals(now.source())) {
            return false;
        }
        return original.elf().isEmpty()
                || !original.elf().equals(now.elf())
                || !LibraryNames.isLibc(original.path().name())
                || !Arrays.equals(
                        before.view().read(original.real()), after.view().read(now.real()));
    }

    /** Returns the fix on the spec's side, and the one on the image's side if there is one. */
    private String fix(LdSo before, LoadedFile original, LdSo after) throws IOException {
        HostPath directory = original.path().parent();
        Optional<LoadedFile> replacement = after.find(original.path().name());
        Optional<ContainerFiles.Bind> covering = after.view().bindOver(original.real());
        if (covering.isPresent()) {
            return drop("mount at " + covering.get().mount().containerPath());
        }
        if (!after.view().place(original.path()).equals(Optional.of(original.real()))) {
            return drop("link or mount that changes " + original.path());
        }
        if (!before.searchPath().libraryPath().equals(after.searchPath().libraryPath())) {
            return OUR_SPEC + ", or add " + directory + " to the spec's LD_LIBRARY_PATH";
        }
        if (before.program().usesMusl()) {
            return OUR_SPEC + ", or list " + directory + " in the image's "
                    + BuiltInDirectories.muslPathFile(before.program().elf().machine());
        }
        if (!container.hasRebuiltCache() && replacement.isPresent()) {
            return drop("link or mount that brings " + replacement.get().path());
        }
        boolean listed = replacement.isPresent()
                && LdSoConf.directories(after.view().tree(), UpdateLdcacheHook.CONF)
                        .contains(replacement.get().path().parent());
        return OUR_SPEC + ", or " + listing(before.view(), directory, listed);
    }

    static String useLoader(Loader loader) {
        return "use " + Job.GENERATE.with(Option.LOADER.with(loader));
    }

    private static String drop(String edit) {
        return "drop the " + edit + " from the spec, unless it is meant";
    }

    /**
     * Returns the advice to list a directory in {@code ld.so.conf}. It goes {@code first} only if it must win over a
     * listed directory, since it then wins over the image's other directories too.
     */
    private static String listing(ContainerFiles image, HostPath directory, boolean first) throws IOException {
        HostPath dropIn = UpdateLdcacheHook.DROP_INS.append(first ? "00-image.conf" : "zz-image.conf");
        return LdSoConf.includes(image.tree(), UpdateLdcacheHook.CONF, dropIn)
                ? "put the line " + directory + " in the image's " + dropIn
                : "put the line " + directory + " at the " + (first ? "top" : "end") + " of the image's "
                        + UpdateLdcacheHook.CONF;
    }

    private void add(Code code, String message, String fix) {
        findings.add(code.at(location, message, fix));
    }
}
