package dev.cdigen.internal.generate;

import dev.cdigen.internal.discover.DriverFile;
import dev.cdigen.internal.discover.DriverFile.Trait;
import dev.cdigen.internal.discover.Inventory;
import dev.cdigen.internal.elf.SystemDirectories;
import dev.cdigen.internal.host.ContainerPath;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Finds the container directories that hold only driver files, such as a Jetson's {@code tegra-egl}. */
final class DriverDirectories {
    private DriverDirectories() {}

    /**
     * Returns those that one mount can replace, each with the directory whose entries it shows: itself or, if it is a
     * link, its target.
     *
     * @param extra more directories to include if they hold a file, even if no list names it
     */
    static Map<ContainerPath, ContainerPath> of(Inventory inventory, Set<ContainerPath> extra) {
        Map<ContainerPath, ContainerPath> directories = new HashMap<>();
        Stream<ContainerPath> listed = inventory.files().stream()
                .filter(file -> file.is(Trait.NAMED))
                .flatMap(file -> ownDirectoryAbove(file.path()).stream());
        Stream<ContainerPath> filled = extra.stream()
                .filter(directory ->
                        inventory.files().stream().anyMatch(file -> file.path().startsWith(directory)));
        Stream.concat(listed, filled)
                .distinct()
                .filter(directory -> inventory.files().stream().noneMatch(file -> directory.startsWith(file.path())))
                .filter(directory -> holdsOnlyFiles(directory, inventory))
                .forEach(directory -> directories.put(directory, directory));
        for (DriverFile file : inventory.files()) {
            file.link()
                    .map(DriverFile.Link::next)
                    .filter(target -> target.equals(directories.get(target)) && holdsOnlyFiles(file.path(), inventory))
                    .ifPresent(target -> directories.put(file.path(), target));
        }
        return directories;
    }

    private static Optional<ContainerPath> ownDirectoryAbove(ContainerPath path) {
        for (ContainerPath above = path.parent(); !above.isRoot(); above = above.parent()) {
            if (SystemDirectories.contains(above.parent())
                    && (above.name().equals("nvidia") || above.name().startsWith("tegra"))) {
                return Optional.of(above);
            }
        }
        return Optional.empty();
    }

    /**
     * Returns whether only regular driver files lie under {@code directory}. Anything else needs its own mount, which
     * cannot be made inside a read-only one.
     */
    private static boolean holdsOnlyFiles(ContainerPath directory, Inventory inventory) {
        return inventory.files().stream()
                        .filter(file -> file.path().parent().startsWith(directory))
                        .allMatch(file -> file.source().status().isFile())
                && inventory.extraMounts().stream()
                        .noneMatch(mount -> mount.path().startsWith(directory) || directory.startsWith(mount.path()));
    }
}
