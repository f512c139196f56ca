package dev.cdigen.generate.internal;

import dev.cdigen.discover.internal.DriverFile;
import dev.cdigen.discover.internal.DriverFile.Trait;
import dev.cdigen.discover.internal.DriverLibrary;
import dev.cdigen.discover.internal.Inventory;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.internal.Findings;
import dev.cdigen.host.internal.ContainerPath;
import dev.cdigen.linker.internal.LibraryNames;
import dev.cdigen.linker.internal.SystemDirectories;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The two loaders that need no hook: every path is a mount, and so is each library's name where a loader looks. */
final class NameMounts {
    /** Holds nothing but the driver, so that putting it first changes no other library. */
    private static final ContainerPath PRIVATE = ContainerPath.of("/usr/lib/nvidia-cdi");

    /** Red Hat's loader looks here. Not {@code /usr/lib64}: Arch has a link there that some builds of crun refuse. */
    private static final ContainerPath LIB64 = ContainerPath.of("/lib64");

    /** Debian's, Arch's and musl's loaders look here. */
    private static final ContainerPath USR_LIB = ContainerPath.of("/usr/lib");

    private final Inventory inventory;
    private final boolean byEnvironment;
    private final Findings findings;

    NameMounts(Inventory inventory, boolean byEnvironment, Findings findings) {
        this.inventory = inventory;
        this.byEnvironment = byEnvironment;
        this.findings = findings;
    }

    /** Triton, and so {@code torch.compile}, looks for {@code libcuda} only in {@code ldconfig -p} unless told. */
    List<String> env() {
        return byEnvironment
                ? List.of("LD_LIBRARY_PATH=" + PRIVATE, "TRITON_LIBCUDA_PATH=" + PRIVATE)
                : List.of("TRITON_LIBCUDA_PATH=" + LIB64);
    }

    /** Appends the driver's directory to the user's {@code LD_LIBRARY_PATH=...}. */
    static String withDriverDirectory(String entry) {
        return entry + (entry.endsWith("=") || entry.endsWith(":") ? "" : ":") + PRIVATE;
    }

    void addTo(Layout layout) {
        for (DriverFile file : inventory.files()) {
            if (isMountable(file)) {
                layout.offer(file.followed());
            }
        }
        if (byEnvironment) {
            addNames(layout, PRIVATE, library -> true);
        } else {
            addNames(layout, LIB64, library -> true);
            addNames(layout, USR_LIB, library -> true);
            // Debian looks in the triplet's directory first, and that is where a leftover would be.
            addNames(layout, USR_LIB.append(inventory.triplet()), DriverLibrary::contested);
        }
        Stream.concat(inventory.files().stream(), inventory.extraMounts().stream())
                .forEach(this::reportLibc);
        reportCommonNames();
    }

    private void addNames(Layout layout, ContainerPath directory, Predicate<DriverLibrary> wanted) {
        for (DriverLibrary library : inventory.libraries()) {
            if (wanted.test(library)) {
                layout.offer(library.file().followed().at(directory.append(library.name())));
            }
        }
    }

    private boolean isMountable(DriverFile file) {
        if (file.source().status().isDevice()) {
            findings.add(Code.FILE_LEFT_OUT.at(
                    file.origin(),
                    file.path() + " is a link to a device node, which only a hook can make",
                    "open " + file.source().path() + " instead, or use --loader hooks"));
            return false;
        }
        return file.is(Trait.NAMED) || !takesCommonName(file);
    }

    private static boolean takesCommonName(DriverFile file) {
        String name = file.path().name();
        return SystemDirectories.isSearched(file.path().parent())
                && LibraryNames.isLibrary(name)
                && !LibraryNames.isDriverOwn(name);
    }

    private void reportLibc(DriverFile file) {
        if (file.is(Trait.NAMED)
                && file.is(Trait.HOLDS_LIBC)
                && (takesCommonName(file) || SystemDirectories.contains(file.path()))) {
            findings.add(Code.LOADER_HOST_LIBC.at(
                    file.origin(),
                    file.path() + " replaces the image's C library, which only works if both are the same build",
                    "leave it out"));
        }
    }

    private void reportCommonNames() {
        List<DriverFile> files = inventory.files().stream()
                .filter(file -> file.is(Trait.NAMED) && takesCommonName(file))
                .toList();
        if (!files.isEmpty()) {
            String paths = files.stream().map(file -> file.path().toString()).collect(Collectors.joining(", "));
            findings.add(Code.COMMON_NAME_REPLACED.at(
                    files.get(0).origin(),
                    "the lists replace any library that an image has at " + paths,
                    "to keep the image's, use --csv.ignore-pattern"));
        }
    }
}
