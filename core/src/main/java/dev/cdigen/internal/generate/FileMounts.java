package dev.cdigen.internal.generate;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Option;
import dev.cdigen.generate.Loader;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.discover.DriverFile;
import dev.cdigen.internal.discover.DriverFile.Trait;
import dev.cdigen.internal.discover.Inventory;
import dev.cdigen.internal.elf.LibraryNames;
import dev.cdigen.internal.elf.SystemDirectories;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.finding.FirstFew;
import java.util.List;
import java.util.stream.Stream;

/** Turns the driver's paths, symbolic links included, into mounts, for the loaders that have no hook to make links. */
record FileMounts(Inventory inventory, Findings findings) {

    /** Returns what to mount, and reports what is left out or replaces a library of the image. */
    static List<DriverFile> of(Inventory inventory, Findings findings) {
        FileMounts mounts = new FileMounts(inventory, findings);
        List<DriverFile> files = inventory.files().stream()
                .filter(mounts::isMountable)
                .map(DriverFile::followed)
                .toList();
        Stream.concat(inventory.files().stream(), inventory.extraMounts().stream())
                .forEach(mounts::reportLibc);
        mounts.reportCommonNames();
        return files;
    }

    private boolean isMountable(DriverFile file) {
        if (file.source().status().isDevice()) {
            findings.add(Code.FILE_LEFT_OUT.at(
                    file.origin(),
                    file.path() + " is a link to a device node, which only a hook can make",
                    "open " + file.source().path() + " instead, or use " + Option.LOADER.with(Loader.HOOKS)));
            return false;
        }
        return file.is(Trait.NAMED) || !takesCommonName(file);
    }

    /** Returns whether a file has the name of a library that is not the driver's own, where loaders look. */
    static boolean takesCommonName(DriverFile file) {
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
        List<DriverFile> files = Lists.filter(inventory.files(), file -> file.is(Trait.NAMED) && takesCommonName(file));
        if (!files.isEmpty()) {

            findings.add(Code.COMMON_NAME_REPLACED.at(
                    files.get(0).origin(),
                    "the lists replace an image's own "
                            + FirstFew.of(files.stream()
                                    .map(file -> file.path().name())
                                    .distinct()
                                    .toList()),
                    "to keep it, use " + Option.CSV_IGNORE_PATTERNS.mention()));
        }
    }
}
