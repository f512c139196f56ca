package dev.cdigen.internal.setup;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.internal.containerd.EditReverter;
import dev.cdigen.internal.edit.Diff;
import dev.cdigen.internal.edit.Edits;
import dev.cdigen.internal.edit.Entries;
import dev.cdigen.internal.edit.FileKind;
import dev.cdigen.internal.edit.HostFiles;
import dev.cdigen.internal.edit.Replacement;
import dev.cdigen.internal.edit.Reverter;
import dev.cdigen.internal.edit.TextEdit;
import dev.cdigen.internal.edit.Transaction;
import dev.cdigen.internal.edit.Write;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.state.SetupRecord;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** The texts and links that setup puts on a host, with the undo record that takes them away again. */
final class OwnFiles {
    /** Starts the kind of an edit to an engine's config. The engine's name follows. */
    private static final String ENGINE = "engine:";

    private final HostFiles files;
    private final Edits edits;

    OwnFiles(Entries entries) {
        this.files = entries.files();
        this.edits = new Edits(files.tree(), SetupRecord.PATH, Code.ENGINE_EDIT_REFUSED, Code.EDIT_NOT_UNDONE);
    }

    /** Writes a file, unless the operator has masked it. */
    void putUnlessMasked(HostPath file, String text, Findings findings) throws IOException {
        Optional<Finding> masked = files.masked(file);
        masked.ifPresent(findings::add);
        if (masked.isEmpty()) {
            put(file, text);
        }
    }

    /** Writes a file. The operator's edits to the {@link SetupRecord} have been read, and those to any other stay. */
    void put(HostPath file, String text) throws IOException {
        if (file.equals(SetupRecord.PATH)) {
            edits.add(
                    FileKind.TEXT.edit(file, files.tree().text(file), Optional.of(text)),
                    write -> write.withDiff(Diff.SETTINGS.shortened()));
        } else {
            edits.putOwn(file, text);
        }
    }

    /** Writes a script, unless the operator has masked it. */
    void putProgramUnlessMasked(HostPath file, String script, Findings findings) throws IOException {
        Optional<Finding> masked = files.masked(file);
        masked.ifPresent(findings::add);
        if (masked.isEmpty()) {
            edits.putProgram(file, script);
        }
    }

    /** Makes a link, unless the name is taken. */
    void link(HostPath entry, HostPath leadsTo) throws IOException {
        edits.link(entry, leadsTo);
    }

    void unlink(HostPath entry) throws IOException {
        edits.unlink(entry);
    }

    /** Records an edit to an engine's config, which a later part of the transaction makes. */
    void recordEdit(String engine, Replacement write) {
        edits.addToRecord(write.asEdit(ENGINE + engine));
    }

    /** Returns the warnings about files that were not written. */
    List<Finding> findings() {
        return edits.findings();
    }

    /** Returns the writes so far, in their order, after that of the undo record. */
    Transaction recorded() throws IOException {
        return edits.recorded().transaction();
    }

    /** Returns the files and links that setup has written. */
    List<HostPath> written() throws IOException {
        return edits.record().files();
    }

    /** Returns the text that setup last put in the file, whatever has become of it since. */
    Optional<String> lastWritten(HostPath file) throws IOException {
        return edits.record().lastWritten(file);
    }

    /** Returns whether a write is to a config of {@link #recordEdit}. */
    boolean isOfEngine(Write write) throws IOException {
        return edits.record().editsOf(HostPath.of(write.name())).stream()
                .anyMatch(edit -> edit.kind().startsWith(ENGINE));
    }

    /** Returns the engines of {@link #recordEdit}. */
    List<String> editedEngines() throws IOException {
        return edits.record().edits().stream()
                .map(TextEdit::kind)
                .filter(kind -> kind.startsWith(ENGINE))
                .map(kind -> kind.substring(ENGINE.length()))
                .distinct()
                .toList();
    }

    /** Returns the writes that take back all but the {@link SetupRecord}, newest first. */
    List<Write> reversals(Findings findings) throws IOException {
        List<Write> reversals = edits.reversals(
                file -> !file.equals(SetupRecord.PATH),
                (edit, text, plan) -> edit.kind().equals(ENGINE + "containerd")
                        ? EditReverter.revert(edit, text, plan)
                        : Reverter.revert(edit, text, plan));
        findings.addAll(edits.findings());
        return reversals;
    }

    /** Leaves the copy in the undo record, which tells the next undo which engines to finish. */
    void keepCopyOfSetupRecord() {
        edits.keep(SetupRecord.PATH);
    }

    /** Returns the transaction that makes the {@code last} writes of an undo, and drops what is undone from the record. */
    Transaction forgetting(List<Write> last) throws IOException {
        return edits.undoing(last).transaction();
    }
}
