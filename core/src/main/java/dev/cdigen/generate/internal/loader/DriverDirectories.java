package dev.cdigen.generate.internal.loader;

import dev.cdigen.discover.internal.DriverFile;
import dev.cdigen.discover.internal.DriverFile.Trait;
import dev.cdigen.discover.internal.Inventory;
import dev.cdigen.host.internal.ContainerPath;
import dev.cdigen.linker.internal.SystemDirectories;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds the container directories that are the driver's alone, such as a Jetson's {@code nvidia} and {@code tegra-egl}. */
final class DriverDirectories {
    private DriverDirectories() {}

    /**
     * Returns those that one mount can replace, each with the directory whose entries it shows: itself or, if it is a
     * link, its target.
     *
     * @param further one more to take, whether or not a list names files in it
     */
    static Map<ContainerPath, ContainerPath> of(Inventory inventory, ContainerPath further) {
        Map<ContainerPath, ContainerPath> directories = new HashMap<>();
        Stream<ContainerPath> listed = inventory.files().stream()
                .filter(file -> file.is(Trait.NAMED))
                .flatMap(file -> ownDirectoryAbove(file.path()).stream());
        Stream.concat(listed, Stream.of(further))
                .distinct()
                .filter(directory -> overlapping(inventory, directory)
                        .allMatch(file -> file.source().status().isFile()))
                .filter(directory ->
                        inventory.extraMounts().stream().noneMatch(mount -> overlap(mount.path(), directory)))
                .forEach(directory -> directories.put(directory, directory));
        for (DriverFile file : inventory.files()) {
            file.link()
                    .map(DriverFile.Link::next)
                    .filter(target -> target.equals(directories.get(target)))
                    .filter(target -> overlapping(inventory, file.path()).count() == 1)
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

    private static Stream<DriverFile> overlapping(Inventory inventory, ContainerPath directory) {
        return inventory.files().stream().filter(file -> overlap(file.path(), directory));
    }

    private static boolean overlap(ContainerPath one, ContainerPath other) {
        return one.startsWith(other) || other.startsWith(one);
    }
}
