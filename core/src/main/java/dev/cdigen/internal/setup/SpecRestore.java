package dev.cdigen.internal.setup;

import dev.cdigen.finding.Code;
import dev.cdigen.internal.edit.Entries;
import dev.cdigen.internal.edit.Transaction;
import dev.cdigen.internal.edit.Write;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.generate.PreparedStore;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Tree;
import dev.cdigen.internal.oci.Catalog;
import dev.cdigen.internal.spec.SpecFile;
import dev.cdigen.internal.state.SetupRecord;
import dev.cdigen.spec.Spec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * The part of an undo that deletes our specs and restores the {@link SpecBackup}s. A backup is not restored if a newer
 * spec has its name or its devices, or if it needs a file that has gone. It is then kept under another name.
 */
final class SpecRestore {
    /** Stands for the generation of a spec that is no backup, and so is newer than all of them. */
    private static final int LIVE = Integer.MAX_VALUE;

    /** A file that others wrote, and that engines will read after the undo. */
    private record Staying(int generation, Optional<Spec> spec) {}

    private final Entries entries;
    private final Tree tree;
    private final OwnSpecs own;
    private final Findings findings;

    /** The specs that may be deleted. */
    private final Set<HostPath> ours = new TreeSet<>();

    private final Map<HostPath, Staying> staying = new TreeMap<>();
    private final List<SpecBackup> inPlace = new ArrayList<>();
    private final List<SpecBackup> restored = new ArrayList<>();
    private final List<SpecBackup> superseded = new ArrayList<>();
    private final List<SpecBackup> stale = new ArrayList<>();

    SpecRestore(Entries entries, OwnSpecs own, Findings findings) throws IOException {
        this.entries = entries;
        this.tree = entries.files().tree();
        this.own = own;
        this.findings = findings;
        ours.addAll(own.files());
        for (HostPath directory : own.directories()) {
            classify(directory, SpecBackup.in(directory, tree));
        }
    }

    /** Returns whether the spec directories show that the host is set up. */
    boolean isNeeded() {
        return !(ours.isEmpty() && restored.isEmpty() && superseded.isEmpty() && stale.isEmpty());
    }

    /**
     * Plans the restore. One file has the GPUs after each write, if one has them in the end.
     *
     * @param keepGpus whether our spec stays if no other takes its place, since the rest of the undo is incomplete
     */
    Transaction plan(PreparedStore store, boolean keepGpus) throws IOException {
        Optional<HostPath> main =
                ours.stream().filter(file -> file.name().equals(SpecFiles.MAIN)).findFirst();
        Optional<SpecBackup> successor = main.flatMap(this::successorOf);
        Optional<HostPath> keptAt = main.isEmpty() ? Optional.empty() : placeToKeep(main.get(), keepGpus);

        List<Write> before = new ArrayList<>();
        List<Write> after = new ArrayList<>();
        for (SpecBackup backup : restored) {
            if (!successor.equals(Optional.of(backup))) {
                boolean isBesideMain = main.map(HostPath::parent)
                        .equals(Optional.of(backup.original().parent()));
                (isBesideMain ? after : before).add(entries.secondName(backup.path(), backup.original()));
            }
        }
        for (HostPath file : ours) {
            boolean isOverwritten = restored.stream().map(SpecBackup::original).anyMatch(file::equals);
            if (!isOverwritten && !main.equals(Optional.of(file))) {
                before.add(entries.removal(file));
            }
        }
        after.addAll(planKeptBackups());

        Transaction ofMain;
        if (main.isEmpty()) {
            ofMain = store.planCleanup();
        } else if (keptAt.isPresent()) {
            ofMain = planKeeping(main.get(), keptAt.get(), successor);
        } else {
            ofMain = planReplacing(main.get(), successor, store);
        }
        return SetupPlanner.writing(before).then(ofMain).then(SetupPlanner.writing(after));
    }

    /** Plans to delete the restored backups and the checksums. This comes last, so that a killed undo can be run again. */
    List<Write> planCleanup() throws IOException {
        List<Write> writes = new ArrayList<>();
        for (SpecBackup backup :
                Stream.concat(inPlace.stream(), restored.stream()).toList()) {
            writes.add(entries.removal(backup.path()));
        }
        for (HostPath directory : own.directories()) {
            if (own.hasChecksums(directory)) {
                writes.add(own.planChecksumRemoval(directory));
            }
        }
        return writes;
    }

    /** Decides what becomes of each of a directory's {@code backups}, which come newest first. */
    private void classify(HostPath directory, List<SpecBackup> backups) throws IOException {
        HostPath main = directory.append(SpecFiles.MAIN);
        if (SpecBackup.isMidSwap(main, backups, tree)) {
            ours.add(main);
        }
        for (SpecFile file : Catalog.read(tree.machine(), List.of(directory)).files()) {
            if (!ours.contains(HostPath.of(file.name()))) {
                staying.put(HostPath.of(file.name()), new Staying(LIVE, file.spec()));
            }
        }
        for (SpecBackup backup : backups) {
            if (backup.isCopyOf(backup.original(), tree)) {
                inPlace.add(backup);
                ours.remove(backup.original());
                staying.put(backup.original(), new Staying(backup.generation(), read(backup.path())));
            }
        }
        for (SpecBackup backup : backups) {
            if (inPlace.contains(backup)) {
                continue;
            }
            if (replacementOf(backup).isPresent()) {
                superseded.add(backup);
            } else if (missingFile(backup.path()).isPresent()) {
                stale.add(backup);
            } else {
                restored.add(backup);
                staying.put(backup.original(), new Staying(backup.generation(), read(backup.path())));
            }
        }
    }

    /** Returns the file that has a backup's name, or defines its devices beside it and was not set aside with it. */
    private Optional<HostPath> replacementOf(SpecBackup backup) throws IOException {
        HostPath original = backup.original();
        if (staying.containsKey(original) || (entries.exists(original) && !ours.contains(original))) {
            return Optional.of(original);
        }
        Optional<Spec> spec = read(backup.path());
        return staying.entrySet().stream()
                .filter(other -> other.getKey().parent().equals(original.parent()))
                .filter(other -> other.getValue().generation() != backup.generation())
                .filter(other -> conflict(spec, other.getValue().spec()))
                .map(Map.Entry::getKey)
                .findFirst();
    }

    /** Returns the backup that replaces our main spec in one step: the one that had its name, or else one beside it. */
    private Optional<SpecBackup> successorOf(HostPath main) {
        return Stream.concat(
                        restored.stream().filter(backup -> backup.original().equals(main)),
                        restored.stream()
                                .filter(backup -> backup.original().parent().equals(main.parent()))
                                .filter(backup -> !SetupRecord.isFurtherSpec(backup.original())))
                .findFirst();
    }

    /**
     * Returns where our spec stays, if the GPUs would otherwise not resolve. It takes the name of a stale spec, so that
     * whatever wrote that replaces it. Failing that it goes where it outlives a reboot, as the boot unit is removed.
     */
    private Optional<HostPath> placeToKeep(HostPath main, boolean keepGpus) throws IOException {
        Optional<Spec> spec = read(main);
        if (staying.values().stream().anyMatch(other -> conflict(spec, other.spec()))) {
            return Optional.empty();
        }
        for (SpecBackup backup : stale) {
            if (conflict(spec, read(backup.path())) && !staying.containsKey(backup.original())) {
                return Optional.of(backup.original());
            }
        }
        HostPath staticSpec = entries.files().realPath(Catalog.STATIC_SPEC_DIR).append(SpecFiles.MAIN);
        return Stream.of(staticSpec, main)
                .filter(place -> keepGpus && !staying.containsKey(place))
                .findFirst();
    }

    private Transaction planReplacing(HostPath main, Optional<SpecBackup> successor, PreparedStore store)
            throws IOException {
        if (successor.isEmpty()) {
            return store.planRemoval(entries.removal(main));
        }
        HostPath original = successor.get().original();
        return store.planRemoval(entries.secondName(successor.get().path(), main))
                .then(SetupPlanner.writing(original.equals(main) ? List.of() : List.of(entries.move(main, original))));
    }

    private Transaction planKeeping(HostPath main, HostPath place, Optional<SpecBackup> successor) throws IOException {
        findings.add(Code.EDIT_NOT_UNDONE.at(
                place,
                "setup's spec stays, as no other would offer the GPUs, but nothing refreshes it any more",
                "replace it after a driver upgrade, or delete it if no container needs it"));
        List<Write> writes = new ArrayList<>();
        if (!place.parent().equals(main.parent())) {
            writes.add(entries.text(place, tree.text(main).orElseThrow(), false));
            writes.add(entries.removal(main));
        } else if (!place.equals(main)) {
            writes.add(entries.move(main, place));
        }
        if (successor.isPresent()) {
            writes.add(
                    entries.secondName(successor.get().path(), successor.get().original()));
        }
        return SetupPlanner.writing(writes);
    }

    /** Plans to rename the backups that are not restored, and reports each. */
    private List<Write> planKeptBackups() throws IOException {
        List<Write> writes = new ArrayList<>();
        for (SpecBackup backup : superseded) {
            HostPath kept = backup.keptPath(tree);
            writes.add(entries.move(backup.path(), kept));
            findings.add(Findings.asWarning(Code.SPEC_SET_ASIDE.at(
                    kept,
                    "this spec is not put back, since the newer "
                            + replacementOf(backup).orElseThrow().name() + " has taken its place",
                    "compare the two, and delete this one if it is not needed")));
        }
        for (SpecBackup backup : stale) {
            HostPath kept = backup.keptPath(tree);
            writes.add(entries.move(backup.path(), kept));
            findings.add(Code.EDIT_NOT_UNDONE.at(
                    backup.original(),
                    "the spec that was here needs " + missingFile(backup.path()).orElseThrow()
                            + ", which has gone, so it is not put back but kept as " + kept.name(),
                    "generate it again for this driver"));
        }
        return writes;
    }

    /** Returns a file that a spec mounts or runs and the host lacks. Those in {@code /run} come and go with services. */
    private Optional<String> missingFile(HostPath file) throws IOException {
        List<String> paths = read(file).stream()
                .flatMap(SpecContents::hostFiles)
                .filter(path -> path.startsWith("/") && !path.startsWith("/run/") && !path.startsWith("/var/run/"))
                .toList();
        for (String path : paths) {
            if (tree.find(HostPath.of(path)).isEmpty()) {
                return Optional.of(path);
            }
        }
        return Optional.empty();
    }

    private Optional<Spec> read(HostPath file) throws IOException {
        return SpecContents.read(file, tree);
    }

    private static boolean conflict(Optional<Spec> one, Optional<Spec> other) {
        return one.isPresent() && other.isPresent() && ConflictingSpecs.conflict(one.get(), other.get());
    }
}
