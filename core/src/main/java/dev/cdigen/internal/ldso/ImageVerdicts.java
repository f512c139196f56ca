package dev.cdigen.internal.ldso;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Job;
import dev.cdigen.internal.elf.LdSoConf;
import dev.cdigen.internal.elf.LibraryNames;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.HostPath;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Turns the difference between a container without a spec and one with it into findings. */
public final class ImageVerdicts {
    static final String OUR_SPEC = "use a spec from " + Job.GENERATE + " with its default loader";

    /** A link that is meant to lead to whichever vendor's GLX library drives the GPU. */
    private static final String ANY_VENDOR = "libGLX_indirect.so.0";

    private final String location;
    private final StartedContainer container;
    private final Findings findings = new Findings();

    public ImageVerdicts(String location, StartedContainer container) {
        this.location = location;
        this.container = container;
        // A runtime stops at its first error, and later ones often only follow from it.
        for (StartedContainer.Obstacle obstacle : container.obstacles()) {
            if (!findings.hasErrors()) {
                findings.add(obstacle.at(location));
            }
        }
    }

    public List<Finding> withoutLoader() {
        add(
                Code.IMAGE_STATIC,
                "no dynamic program was found in the image, so the spec cannot harm it, and it cannot load the driver",
                "check that the directory is the image's root");
        return findings.toList();
    }

    public List<Finding> compare(LdSo before, LdSo after) throws IOException {
        if (container.starts() && !crashes(before, after)) {
            for (String name : before.libraries().keySet()) {
                if (LibraryNames.isDriverOwn(name) ? isHidden(name, after) : !name.equals(ANY_VENDOR)) {
                    compare(name, before, after);
                }
            }
            findings.addAll(DriverVerdicts.findings(after, location));
        }
        return findings.toList();
    }

    /** An image may add to a Jetson's driver, in a directory that the spec then covers. */
    private static boolean isHidden(String name, LdSo after) throws IOException {
        return !LibraryNames.isDesktopDriver(name) && after.find(name).isEmpty();
    }

    /** A loader works only with the libc of its own build. */
    private boolean crashes(LdSo before, LdSo after) throws IOException {
        for (String name : List.of(SpecVerdicts.LIBC, before.program().loader().name())) {
            Optional<LoadedFile> own = before.find(name);
            Optional<LoadedFile> now = after.find(name);
            if (own.isPresent() && now.isPresent() && differ(before, own.get(), after, now.get())) {
                add(
                        Code.LOADER_FOREIGN_LIBC,
                        "every dynamic program in the image will die at start: " + name + " was "
                                + own.get().source() + " and becomes "
                                + now.get().chain(),
                        fix(before, own.get(), after));
                return true;
            }
        }
        return false;
    }

    private void compare(String name, LdSo before, LdSo after) throws IOException {
        LoadedFile own = before.find(name).orElseThrow();
        Optional<LoadedFile> now = after.find(name).filter(found -> found.elf().isPresent());
        if (now.isEmpty()) {
            add(
                    Code.IMAGE_LIBRARY_LOST,
                    name + " was " + own.chain() + "; with the spec the loader looks in "
                            + after.searchPath().describe() + ", and finds none",
                    fix(before, own, after));
        } else if (differ(before, own, after, now.get())) {
            add(
                    Code.IMAGE_LIBRARY_SHADOWED,
                    name + " was " + own.source() + " and becomes " + now.get().chain(),
                    fix(before, own, after));
        }
    }

    /** A byte-identical glibc is harmless. Other libraries can be too large to compare. */
    private static boolean differ(LdSo before, LoadedFile own, LdSo after, LoadedFile now) throws IOException {
        if (own.source().equals(now.source())) {
            return false;
        }
        return own.elf().isEmpty()
                || !own.elf().equals(now.elf())
                || !LibraryNames.isLibc(own.path().name())
                || !Arrays.equals(before.view().read(own.real()), after.view().read(now.real()));
    }

    /** Returns the fix on the spec's side, and the one on the image's side if there is one. */
    private String fix(LdSo before, LoadedFile own, LdSo after) throws IOException {
        HostPath directory = own.path().parent();
        Optional<LoadedFile> rival = after.find(own.path().name());
        Optional<ContainerFiles.Bind> covering = after.view().bindOver(own.real());
        if (covering.isPresent()) {
            return drop("mount at " + covering.get().mount().containerPath());
        }
        if (!after.view().place(own.path()).equals(Optional.of(own.real()))) {
            return drop("link or mount that changes " + own.path());
        }
        if (!before.searchPath().libraryPath().equals(after.searchPath().libraryPath())) {
            return OUR_SPEC + ", or add " + directory + " to the spec's LD_LIBRARY_PATH";
        }
        if (before.program().usesMusl()) {
            return OUR_SPEC + ", or list " + directory + " in the image's "
                    + BuiltInDirectories.muslPathFile(before.program().elf().machine());
        }
        if (!container.hasRebuiltCache() && rival.isPresent()) {
            return drop("link or mount that brings " + rival.get().path());
        }
        boolean listed = rival.isPresent()
                && LdSoConf.directories(after.view().tree(), UpdateLdcacheHook.CONF)
                        .contains(rival.get().path().parent());
        return OUR_SPEC + ", or " + listing(before.view(), directory, listed);
    }

    private static String drop(String edit) {
        return "drop the " + edit + " from the spec, unless it is meant";
    }

    /** The line goes {@code first} only if it must beat a listed directory, as it then beats the image's others too. */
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
