package dev.cdigen.internal.generate;

import dev.cdigen.internal.edit.DirectoryWrites;
import dev.cdigen.internal.edit.Write;
import dev.cdigen.internal.host.HostPath;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.stream.Stream;

/**
 * Plans what becomes of the prepared directories that no spec names any more.
 *
 * <p>containerd stores a container's mounts and hook when it creates the container, and nothing tells which stopped
 * containers exist. So an old directory's name lives on as a link to the current one, with which such a container
 * starts again and gets the driver that the kernel has. Running containers keep the old content, under a retired name.
 */
final class OldDirectories {
    private final HostPath store;
    private final Path local;
    private final DirectoryReferences references;

    /** Every name that a container may have stored, even if a killed run left only its retired directory. */
    private final SortedSet<String> names = new TreeSet<>();

    private final List<String> retired = new ArrayList<>();

    /** Finds none unless this user may delete them. */
    OldDirectories(HostPath store, Path local, DirectoryReferences references) throws IOException {
        this.store = store;
        this.local = local;
        this.references = references;
        if (Files.isDirectory(local) && Files.isWritable(local)) {
            try (Stream<Path> entries = Files.list(local)) {
                entries.map(entry -> String.valueOf(entry.getFileName()))
                        .sorted()
                        .forEach(this::add);
            }
        }
    }

    private void add(String entry) {
        Matcher name = PreparedStore.NAME.matcher(entry);
        if (name.matches()) {
            names.add(entry);
        } else if (entry.startsWith(DirectoryWrites.RETIRED) && name.find()) {
            names.add(name.group());
            retired.add(entry);
        }
    }

    /** Plans to lead each name to {@code current}, unless it leads to a directory that another spec names. */
    List<Write> planRedirection(String current) throws IOException {
        List<Write> writes = planRemovalOfRetired();
        for (String name : names) {
            String directory = directoryOf(name);
            DirectoryWrites.Use needed = () -> Files.exists(local.resolve(name)) && references.isInSpec(directory);
            if (!name.equals(current) && !directory.equals(current) && !needed.exists()) {
                writes.add(DirectoryWrites.redirection(
                        local.resolve(name),
                        store.append(name).toString(),
                        current,
                        needed,
                        () -> references.isMounted(name)));
            }
        }
        return writes;
    }

    /** Plans to delete each directory that nothing uses by any of its names, with the links to it. */
    List<Write> planRemoval() throws IOException {
        List<Write> writes = planRemovalOfRetired();
        for (String name : names) {
            String directory = directoryOf(name);
            addRemoval(name, () -> isInUse(directory), writes);
        }
        return writes;
    }

    private List<Write> planRemovalOfRetired() throws IOException {
        List<Write> writes = new ArrayList<>();
        for (String entry : retired) {
            addRemoval(entry, () -> references.isMounted(entry), writes);
        }
        return writes;
    }

    private void addRemoval(String entry, DirectoryWrites.Use use, List<Write> writes) throws IOException {
        if (!use.exists()) {
            writes.add(DirectoryWrites.removal(
                    local.resolve(entry), store.append(entry).toString(), use));
        }
    }

    private boolean isInUse(String directory) throws IOException {
        for (String name : names) {
            if (directoryOf(name).equals(directory) && references.isInUse(name)) {
                return true;
            }
        }
        return false;
    }

    private String directoryOf(String name) throws IOException {
        Path entry = local.resolve(name);
        return Files.isSymbolicLink(entry) ? Files.readSymbolicLink(entry).toString() : name;
    }
}
