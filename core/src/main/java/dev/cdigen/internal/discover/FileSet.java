package dev.cdigen.internal.discover;

import java.util.List;

/**
 * Files for a container.
 *
 * @param entries one for each container path, sorted by it
 * @param libraries the names by which a loader should find the driver's own libraries among them, sorted
 */
record FileSet(List<DriverFile> entries, List<DriverLibrary> libraries) {
    static final FileSet EMPTY = new FileSet(List.of(), List.of());
}
