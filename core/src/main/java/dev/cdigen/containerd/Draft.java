package dev.cdigen.containerd;

import dev.cdigen.change.internal.Replacement;
import dev.cdigen.containerd.internal.ConfigTree;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.host.internal.HostPath;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/** Edited texts, turned into writes in an order that leaves a loadable config after each. */
final class Draft {
    private final ConfigTree disk;
    private final List<UndoRecord.Step> steps;
    private final List<Finding> findings;
    private final List<HostPath> directories;
    private final boolean undoing;
    private final List<Replacement> changes = new ArrayList<>();

    private Draft(
            ConfigTree disk,
            List<UndoRecord.Step> steps,
            List<Finding> findings,
            List<HostPath> directories,
            boolean undoing)
            throws IOException {
        this.disk = disk;
        this.steps = steps;
        this.findings = findings;
        this.directories = directories;
        this.undoing = undoing;
        for (UndoRecord.Step step : steps) {
            changes.add(replacement(step));
        }
    }

    /** The root goes last, since containerd does not start if it imports a file that is not there yet. */
    static Draft ofEdits(ConfigTree disk, ConfigTree edited, Set<HostPath> manifests, List<Finding> findings)
            throws IOException {
        List<UndoRecord.Step> steps = steps(disk, edited, manifests);
        steps.sort(Comparator.comparing(step -> step.file().equals(disk.root())));
        SortedSet<HostPath> missing = new TreeSet<>();
        for (UndoRecord.Step step : steps) {
            HostPath directory = disk.realPath(step.file()).parent();
            for (; disk.host().find(directory).isEmpty(); directory = directory.parent()) {
                missing.add(directory);
            }
        }
        return new Draft(disk, steps, findings, List.copyOf(missing), false);
    }

    /** The root goes first, for the same reason. */
    static Draft ofUndoing(ConfigTree disk, ConfigTree restored, UndoRecord record, List<Finding> findings)
            throws IOException {
        List<UndoRecord.Step> steps = steps(disk, restored, record.manifests());
        steps.sort(Comparator.comparing(step -> !step.file().equals(disk.root())));
        return new Draft(disk, steps, findings, record.directories(), true);
    }

    HostPath config() {
        return disk.root();
    }

    List<Replacement> changes() {
        return changes.stream().filter(Replacement::isNeeded).toList();
    }

    List<Finding> findings() {
        return findings;
    }

    /** Returns the directories that exist, or will, only for our files. */
    List<HostPath> directories() {
        return directories;
    }

    boolean restartRequired() {
        return steps.stream().anyMatch(step -> !step.manifest() && step.isChange());
    }

    boolean isEmpty() {
        return !undoing && changes().isEmpty();
    }

    Path lockFile() throws IOException {
        return local(config().parent()).resolve(config().name() + ".cdigen-lock");
    }

    /** Returns the changes and the undo record's own, which exists from before the first until after the last. */
    List<Replacement> writes(List<HostPath> created) throws IOException {
        if (isEmpty()) {
            return List.of();
        }
        HostPath path = UndoRecord.pathFor(config());
        String next = undoing
                ? null
                : UndoRecord.read(disk)
                        .orElse(UndoRecord.empty(config()))
                        .with(steps.stream().filter(UndoRecord.Step::isChange).toList(), created)
                        .toJson();
        List<Replacement> writes = new ArrayList<>(changes);
        writes.add(
                undoing ? writes.size() : 0,
                Replacement.of(local(path), path.toString(), disk.text(path).orElse(null), next)
                        .ownerOnly());
        return writes;
    }

    void deleteEmptyDirectories() throws IOException {
        for (HostPath directory :
                directories.stream().sorted(Comparator.reverseOrder()).toList()) {
            Path local = local(directory.parent()).resolve(directory.name());
            try {
                if (Files.isDirectory(local, LinkOption.NOFOLLOW_LINKS)) {
                    Files.deleteIfExists(local);
                }
            } catch (FileSystemException inUse) {
                // It holds our files or somebody else's, or has become a mount point.
            }
        }
    }

    private static List<UndoRecord.Step> steps(ConfigTree from, ConfigTree to, Set<HostPath> manifests)
            throws IOException {
        List<UndoRecord.Step> steps = new ArrayList<>();
        for (HostPath file : to.editedFiles()) {
            steps.add(new UndoRecord.Step(file, manifests.contains(file), from.text(file), to.text(file)));
        }
        return steps;
    }

    private Replacement replacement(UndoRecord.Step step) throws IOException {
        Replacement change = Replacement.of(
                local(step.file()),
                step.file().toString(),
                step.before().orElse(null),
                step.after().orElse(null));
        if (change.isNeeded() && step.before().isPresent() && step.after().isPresent()) {
            requireOneName(step.file());
        }
        if (step.manifest()) {
            return change;
        }
        boolean rootIsPrivate = disk.host()
                .findFile(config())
                .filter(root -> (root.status().mode() & 0004) == 0)
                .isPresent();
        return (rootIsPrivate && step.before().isEmpty() ? change.ownerOnly() : change).confidential(Secrets::mask);
    }

    /** A file is replaced by a rename, so that a kill cannot tear it. Its other names would keep the old content. */
    private void requireOneName(HostPath file) throws IOException {
        Path local = local(file);
        if (local.getFileSystem().supportedFileAttributeViews().contains("unix")
                && (int) Files.getAttribute(local, "unix:nlink") > 1) {
            throw Code.CONTAINERD_EDIT_REFUSED.refusal(
                    file,
                    "it has hard links, which would keep the old content",
                    "make its other names symbolic links, or copies");
        }
    }

    private Path local(HostPath path) throws IOException {
        return disk.host().machine().localPath(disk.realPath(path)).orElseThrow();
    }
}
