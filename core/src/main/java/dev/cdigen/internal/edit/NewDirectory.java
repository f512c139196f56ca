package dev.cdigen.internal.edit;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Creates a directory of links, complete or not at all. One that exists may be mounted in a container, so it is never
 * replaced: entries that are missing or wrong are put right one by one, and all else in it is left alone.
 */
public final class NewDirectory extends DirectoryWrite {
    private final SortedMap<String, DirectoryEntry> entries;
    private final int wrong;
    private final boolean exists;

    private NewDirectory(Path target, String name, SortedMap<String, DirectoryEntry> entries) throws IOException {
        super(target, name);
        this.entries = entries;
        this.exists = Files.isDirectory(target);
        this.wrong = wrongEntries().size();
    }

    /** Plans a directory with these entries, by their paths from it. Diffs and failures call it {@code name}. */
    public static NewDirectory plan(Path target, String name, Map<String, ? extends DirectoryEntry> entries)
            throws IOException {
        return new NewDirectory(target, name, new TreeMap<>(entries));
    }

    @Override
    public boolean isNeeded() {
        return !exists || wrong > 0;
    }

    @Override
    public String diff() {
        String before = exists ? "a directory with entries missing or wrong: " + wrong + "\n" : "";
        return isNeeded() ? UnifiedDiff.of(name(), before, summary(entries.values()), 0) : "";
    }

    @Override
    public Rollback perform() throws IOException {
        Path scratch = scratch();
        Directories.create(scratch);
        Map<String, DirectoryEntry> wanted = wrongEntries();
        for (Map.Entry<String, DirectoryEntry> entry : wanted.entrySet()) {
            Path path = scratch.resolve(entry.getKey());
            Directories.create(Directories.parentOf(path));
            entry.getValue().createAt(path);
        }
        if (!Files.isDirectory(target())) {
            Directories.sync(scratch);
            return move(scratch, target());
        }
        for (String path : wanted.keySet()) {
            Directories.create(Directories.parentOf(target().resolve(path)));
            move(scratch.resolve(path), target().resolve(path));
        }
        return () -> {}; // Nothing gains from having the damage back.
    }

    private Map<String, DirectoryEntry> wrongEntries() throws IOException {
        Map<String, DirectoryEntry> found = new TreeMap<>();
        for (Map.Entry<String, DirectoryEntry> entry : entries.entrySet()) {
            if (!entry.getValue().isAt(target().resolve(entry.getKey()))) {
                found.put(entry.getKey(), entry.getValue());
            }
        }
        return found;
    }

    private static String summary(Collection<DirectoryEntry> entries) {
        long files = entries.stream()
                .filter(entry -> !(entry instanceof DirectoryEntry.SymbolicLink))
                .count();
        return "a directory with files: " + files + ", symbolic links: " + (entries.size() - files) + "\n";
    }
}
