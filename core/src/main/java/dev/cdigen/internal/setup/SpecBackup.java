package dev.cdigen.internal.setup;

import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Resolved;
import dev.cdigen.internal.host.Tree;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Somebody else's spec, kept beside its place under a name that engines do not read.
 *
 * @param original the path that it had
 * @param generation counts the runs that have made backups in its directory, from 1. So no backup replaces another.
 */
record SpecBackup(HostPath original, int generation) {
    private static final String SUFFIX = ".cdigen-aside";
    private static final Pattern NAME =
            Pattern.compile("(.+)" + Pattern.quote(SUFFIX) + "(?:\\.([2-9]|[1-9]\\d{1,8}))?");

    /** Returns the backups in a directory, newest first. */
    static List<SpecBackup> in(HostPath directory, Tree tree) throws IOException {
        List<SpecBackup> backups = new ArrayList<>();
        for (String name : tree.list(directory)) {
            Matcher parts = NAME.matcher(name);
            if (parts.matches()) {
                int generation = parts.group(2) == null ? 1 : Integer.parseInt(parts.group(2));
                backups.add(new SpecBackup(directory.append(parts.group(1)), generation));
            }
        }
        backups.sort(Comparator.comparing(SpecBackup::generation).reversed());
        return backups;
    }

    /**
     * Returns whether {@code file} is the main spec's path, and holds the spec that was backed up from another path. A
     * run that is killed while it swaps the two leaves that.
     */
    static boolean isMidSwap(HostPath file, List<SpecBackup> backups, Tree tree) throws IOException {
        boolean midSwap = false;
        for (SpecBackup backup : file.name().equals(SpecFiles.MAIN) ? backups : List.<SpecBackup>of()) {
            if (backup.isCopyOf(file, tree)) {
                if (backup.original().equals(file)) {
                    return false;
                }
                midSwap = true;
            }
        }
        return midSwap;
    }

    HostPath path() {
        return HostPath.of(original + SUFFIX + (generation == 1 ? "" : "." + generation));
    }

    /** Returns a free path for a backup that an undo does not restore. No later run touches a file of such a name. */
    HostPath keptPath(Tree tree) throws IOException {
        String name = original + ".cdigen-kept" + (generation == 1 ? "" : "." + generation);
        HostPath path = HostPath.of(name);
        for (int count = 2; tree.findEntry(path).isPresent(); count++) {
            path = HostPath.of(name + "-" + count);
        }
        return path;
    }

    /** Returns whether this backup has the same bytes as {@code file}, or is the same symbolic link. */
    boolean isCopyOf(HostPath file, Tree tree) throws IOException {
        Optional<Resolved> backup = tree.findEntry(path());
        Optional<Resolved> other = tree.findEntry(file);
        if (backup.isEmpty()
                || other.isEmpty()
                || backup.get().status().type() != other.get().status().type()) {
            return false;
        }
        return backup.get().status().isFile()
                ? Arrays.equals(tree.machine().read(path()), tree.machine().read(file))
                : backup.get().status().equals(other.get().status());
    }
}
