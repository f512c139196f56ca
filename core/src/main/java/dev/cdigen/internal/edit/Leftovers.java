package dev.cdigen.internal.edit;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * A write that changes nothing, so that a transaction clears what a killed run left beside a file that it leaves alone.
 *
 * @param subject the file whose lock covers the target
 */
public record Leftovers(Path target, Path subject) implements Write {
    /** Returns those of each file that has a lock in {@code directory}. A run that still holds one is waited for. */
    public static List<Leftovers> in(Path directory) throws IOException {
        List<Leftovers> found = new ArrayList<>();
        if (Files.isDirectory(directory) && Files.isReadable(directory)) {
            for (Path lock : Directories.list(directory, "?*" + LockFile.SUFFIX)) {
                String name = String.valueOf(lock.getFileName());
                Path subject = lock.resolveSibling(name.substring(0, name.lastIndexOf(LockFile.SUFFIX)));
                found.add(new Leftovers(subject, subject));
            }
        }
        return found.stream().filter(each -> each.lock().isPresent()).toList();
    }

    @Override
    public String name() {
        return target.toString();
    }

    @Override
    public boolean isNeeded() {
        return false;
    }

    @Override
    public Path entry() {
        return target;
    }

    @Override
    public boolean removes() {
        return false;
    }

    @Override
    public String diff() {
        return "";
    }

    @Override
    public Rollback perform() {
        return () -> {};
    }

    @Override
    public LockFile lock() {
        return LockFile.beside(subject, name());
    }
}
