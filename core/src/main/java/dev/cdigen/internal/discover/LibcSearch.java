package dev.cdigen.internal.discover;

import dev.cdigen.internal.elf.LibraryNames;
import dev.cdigen.internal.host.FileStatus;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Tree;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** Looks for a C library below a directory that is to be mounted. */
final class LibcSearch {
    /** Keeps a mounted data set from taking minutes. The search is breadth first, as libraries are near the top. */
    private static final int MAX_ENTRIES = 5_000;

    private LibcSearch() {}

    static boolean isIn(Tree host, HostPath top) throws IOException {
        if (HostPath.NIX_STORE.startsWith(top)
                && host.findDirectory(HostPath.NIX_STORE).isPresent()) {
            return true;
        }
        Deque<HostPath> queue = new ArrayDeque<>(List.of(top));
        int budget = MAX_ENTRIES;
        while (!queue.isEmpty()) {
            HostPath directory = queue.removeFirst();
            try {
                for (String name : host.list(directory)) {
                    if (LibraryNames.isLibc(name)) {
                        return true;
                    }
                    boolean likely = name.startsWith("lib") || name.equals("usr") || name.endsWith("-linux-gnu");
                    if (!LibraryNames.isLibrary(name)
                            && (--budget > 0 || (likely && budget > -MAX_ENTRIES))
                            && new RootedPath(host, directory.append(name))
                                    .entry()
                                    .filter(FileStatus::isDirectory)
                                    .isPresent()) {
                        queue.addLast(directory.append(name));
                    }
                }
            } catch (AccessDeniedException e) {
                // Skip it: an unreadable directory is no system directory, so ldconfig does not search it.
            }
        }
        return false;
    }
}
