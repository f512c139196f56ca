package dev.cdigen.internal.edit;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.text.Text;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The file beside a config that holds its {@link UndoRecord}. It exists from before the first edit until after the last
 * is undone, so that whatever a kill leaves can be taken back. Only its owner may read it, but anyone may plan.
 *
 * @param files the host
 * @param subject the config, whose lock covers every file of a transaction
 */
public record UndoJournal(HostFiles files, HostPath subject) {
    public HostPath path() {
        return HostPath.of(subject + ".cdigen-undo");
    }

    public Optional<UndoRecord> read() throws IOException {
        if (files.tree().find(path()).isEmpty()) {
            return Optional.empty();
        }
        String text = Text.decode(files.tree().machine().read(files.realPath(path())));
        return Optional.of(movedHere(UndoRecordJson.read(text, path())));
    }

    /** Returns the transaction that adds {@code edits} to the record, and then makes them by {@code writes}. */
    Transaction recording(List<TextEdit> edits, List<? extends Write> writes) throws IOException {
        List<TextEdit> changes = Lists.filter(edits, TextEdit::isChange);
        // A killed run may have made its last edit, and left only its temporary files.
        List<Write> all = Lists.concat(writes, leftoversOf(List.of(subject)));
        Transaction.Schedule recordFirst =
                newDirectories -> changes.isEmpty() ? all : Lists.concat(List.of(adding(changes, newDirectories)), all);
        return new Transaction(subject.toString(), writes, lock(), recordFirst, List.of());
    }

    /**
     * Returns the transaction that makes {@code writes}, and then deletes the record and its empty directories.
     *
     * @param kept the files that are not wholly undone, for which the record stays
     */
    Transaction undoing(List<? extends Write> writes, Set<HostPath> kept) throws IOException {
        UndoRecord record = read().orElse(UndoRecord.empty(subject));
        List<Path> created = Lists.map(record.directories(), directory -> files.localEntry(directory));
        List<Write> all = new ArrayList<>(writes);
        all.addAll(leftoversOf(record.files()));
        String rest = kept.isEmpty() ? null : UndoRecordJson.write(record.only(kept));
        Transaction.Schedule recordLast =
                newDirectories -> Lists.concat(Lists.concat(all, leftovers()), List.of(write(rest)));
        return new Transaction(subject.toString(), writes, lock(), recordLast, created);
    }

    /** Returns what an undo left that was killed after deleting the record. The record's own backup names the files. */
    private List<Leftovers> leftovers() throws IOException {
        List<Leftovers> found = new ArrayList<>();
        for (Path backup : AtomicFile.temporaries(files.localEntry(path()))) {
            try {
                found.addAll(leftoversOf(
                        UndoRecordJson.read(Text.read(backup), path()).files()));
            } catch (CdiException | NoSuchFileException noBackupOrGone) {
                // It is a staging directory, or the run that made it has just finished.
            }
            found.addAll(leftoversOf(List.of(path())));
        }
        return found;
    }

    private List<Leftovers> leftoversOf(List<HostPath> edited) throws IOException {
        List<Leftovers> found = new ArrayList<>();
        for (HostPath file : edited) {
            found.add(new Leftovers(files.localEntry(file), files.localEntry(subject)));
            found.add(new Leftovers(files.local(file), files.localEntry(subject)));
        }
        return found;
    }

    private Write adding(List<TextEdit> edits, List<Path> newDirectories) throws IOException {
        List<HostPath> created = Lists.map(newDirectories, directory -> files.onHost(directory));
        return write(
                UndoRecordJson.write(read().orElse(UndoRecord.empty(subject)).with(edits, created)));
    }

    private Write write(@Nullable String json) throws IOException {
        return Replacement.plan(files.local(path()), path().toString(), json).ownerOnly();
    }

    private List<LockFile> lock() throws IOException {
        return List.of(LockFile.beside(files.localEntry(subject), subject.toString()));
    }

    /** A config may be copied together with its record. The original's files must then be left alone. */
    private UndoRecord movedHere(UndoRecord record) throws IOException {
        HostPath original = record.subject();
        boolean samePlace = files.realPath(original).equals(files.realPath(subject));
        if (!samePlace && !record.files().stream().allMatch(original::equals)) {
            throw Code.UNDO_RECORD_INVALID.refusal(
                    path(),
                    "this undo record was made for " + original + ", and covers other files too",
                    "use it at that path, with " + Option.ROOT.mention() + " if the files are a copy");
        }
        return new UndoRecord(
                subject,
                Lists.map(
                        record.edits(),
                        edit -> edit.file().equals(original)
                                ? new TextEdit(subject, edit.kind(), edit.before(), edit.after())
                                : edit),
                samePlace ? record.directories() : List.of());
    }
}
