package dev.cdigen.internal.setup;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Job;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.edit.Entries;
import dev.cdigen.internal.edit.Write;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Tree;
import dev.cdigen.internal.oci.Catalog;
import dev.cdigen.internal.spec.SpecFile;
import dev.cdigen.spec.Device;
import dev.cdigen.spec.Spec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * Backs up and removes the specs that others wrote, where they would cancel ours, hide it or be overwritten by it.
 * {@link SpecRestore} brings them back.
 *
 * <p>Engines drop a device that two files in one directory define. So a conflicting spec beside ours is first renamed to
 * our spec's name and then replaced, and at every moment exactly one file has the devices.
 */
final class ConflictingSpecs {
    /**
     * Writes for three moments of a transaction.
     *
     * @param backups these come before all else, so that nothing is replaced until it is safe
     * @param beforeSpec these clear our spec's directory
     * @param afterSpec these clear the other directories
     */
    record BackupWrites(List<Write> backups, List<Write> beforeSpec, List<Write> afterSpec) {}

    private final Entries entries;
    private final Tree tree;
    private final OwnSpecs own;
    private final Findings findings;

    ConflictingSpecs(Entries entries, OwnSpecs own, Findings findings) {
        this.entries = entries;
        this.tree = entries.files().tree();
        this.own = own;
        this.findings = findings;
    }

    /** Returns whether two specs define the same device. */
    static boolean conflict(Spec one, Spec other) {
        Set<String> names = one.devices().stream().map(Device::name).collect(Collectors.toSet());
        return one.kind().equals(other.kind())
                && other.devices().stream().map(Device::name).anyMatch(names::contains);
    }

    /** Plans to back up what {@code specs} would overwrite, and to set aside every other spec that has our GPUs. */
    BackupWrites planBackup(SpecFiles specs) throws IOException {
        BackupWrites writes = planBackupOfOverwritten(specs);
        HostPath main = specs.main();
        boolean occupied = entries.exists(main);
        for (HostPath file : conflictingWith(specs.spec())) {
            if (own.files().contains(file) || specs.files().contains(file)) {
                continue;
            }
            backUp(file).ifPresent(writes.backups()::add);
            if (file.parent().equals(main.parent())) {
                writes.beforeSpec().add(occupied ? entries.removal(file) : entries.move(file, main));
                occupied = true;
            } else {
                writes.afterSpec().add(entries.removal(file));
            }
        }
        return writes;
    }

    /** Returns every file that {@link #planBackup} sets aside or {@code specs} overwrite. */
    Set<HostPath> replacedBy(SpecFiles specs) throws IOException {
        Set<HostPath> files = conflictingWith(specs.spec());
        files.addAll(specs.files());
        return files;
    }

    /** Plans to back up what {@code specs} would overwrite, and nothing else. */
    BackupWrites planBackupOfOverwritten(SpecFiles specs) throws IOException {
        BackupWrites writes = new BackupWrites(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
        for (HostPath file : specs.files()) {
            if (entries.exists(file) && !own.files().contains(file)) {
                backUp(file).ifPresent(writes.backups()::add);
            }
        }
        for (HostPath file : own.files()) {
            if (!own.isChecked(file) && hasMoreThan(specs, file)) {
                HostPath kept = new SpecBackup(file, 1).keptPath(tree);
                writes.backups().add(entries.secondName(file, kept));
                findings.add(Code.SPEC_SET_ASIDE.at(
                        file,
                        "this may have been edited by hand, so it is kept as " + kept.name(),
                        "delete that if it is not needed"));
            }
        }
        return writes;
    }

    /** Without a checksum, as after release 0.2.0, this is the only sign of an edit by hand. */
    private boolean hasMoreThan(SpecFiles specs, HostPath file) throws IOException {
        Optional<Spec> old = SpecContents.read(file, tree);
        return old.isPresent() && !SpecContents.usable(old.get(), tree).stream().allMatch(specs::has);
    }

    /** Returns the write that backs a file up; nothing if it has a backup already. */
    private Optional<Write> backUp(HostPath file) throws IOException {
        List<SpecBackup> earlier = SpecBackup.in(file.parent(), tree);
        if (SpecBackup.isMidSwap(file, earlier, tree)) {
            return Optional.empty();
        }
        Optional<SpecBackup> newest =
                earlier.stream().filter(each -> each.original().equals(file)).findFirst();
        boolean isSafe = newest.isPresent() && newest.get().isCopyOf(file, tree);
        SpecBackup backup = isSafe
                ? newest.get()
                : new SpecBackup(file, earlier.isEmpty() ? 1 : earlier.get(0).generation() + 1);
        findings.add(Code.SPEC_SET_ASIDE.at(
                file,
                "setup's spec replaces this one, which is kept as "
                        + backup.path().name(),
                "nothing is needed, and " + Job.SETUP.with(Option.UNDO) + " puts it back"));
        return isSafe ? Optional.empty() : Optional.of(entries.secondName(file, backup.path()));
    }

    private Set<HostPath> conflictingWith(Spec ours) {
        Set<HostPath> files = new TreeSet<>();
        for (SpecFile file : Catalog.read(tree.machine(), own.directories()).files()) {
            if (file.spec().filter(spec -> conflict(spec, ours)).isPresent()) {
                files.add(HostPath.of(file.name()));
            }
        }
        return files;
    }
}
