package dev.cdigen.internal.setup;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.internal.edit.Replacement;
import dev.cdigen.internal.edit.TextEdit;
import dev.cdigen.internal.edit.Transaction;
import dev.cdigen.internal.edit.UndoJournal;
import dev.cdigen.internal.edit.UndoRecord;
import dev.cdigen.internal.edit.Write;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.text.Secrets;
import dev.cdigen.internal.toolkit.NvidiaRuntime;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The texts and links that setup puts on a host, with the undo record that takes them away again. */
final class OwnFiles {
    private static final String TEXT = "text";
    private static final String LINK = "link";

    /** The engine's name follows. */
    private static final String ENGINE = "engine:";

    private final Entries entries;
    private final UndoJournal journal;
    private final List<TextEdit> edits = new ArrayList<>();
    private final List<Write> writes = new ArrayList<>();

    OwnFiles(Entries entries) {
        this.entries = entries;
        this.journal = new UndoJournal(entries.files(), SetupRecord.PATH);
    }

    /** Writes a file, unless the operator has masked it. */
    void putUnlessMasked(HostPath file, String text, Findings findings) throws IOException {
        Optional<Finding> masked = entries.files().masked(file);
        masked.ifPresent(findings::add);
        if (masked.isEmpty()) {
            put(file, text);
        }
    }

    void put(HostPath file, String text) throws IOException {
        TextEdit edit = new TextEdit(file, TEXT, entries.files().tree().text(file), Optional.of(text));
        edits.add(edit);
        writes.add(new ShortDiff(edit.toWrite(entries.files())));
    }

    /** Makes a link, unless the name is taken. */
    void link(HostPath entry, HostPath leadsTo) throws IOException {
        if (!entries.exists(entry)) {
            edits.add(new TextEdit(entry, LINK, Optional.empty(), Optional.of(leadsTo.toString())));
            writes.add(entries.link(entry, leadsTo.toString()));
        }
    }

    void unlink(HostPath entry) throws IOException {
        writes.add(entries.removal(entry));
    }

    /** Records an edit to an engine's config, which a later part of the transaction makes. */
    void recordEdit(String engine, Replacement write) {
        edits.add(write.asEdit(ENGINE + engine));
    }

    /** Returns the writes so far, in their order, after that of the undo record. */
    Transaction recorded() throws IOException {
        return journal.recording(edits, writes);
    }

    /** Returns the files and links that setup has written. */
    List<HostPath> written() throws IOException {
        return record().files();
    }

    /** Returns the text that setup last put in the file, whatever has become of it since. */
    Optional<String> lastWritten(HostPath file) throws IOException {
        return record().lastWritten(file);
    }

    /** Returns the engines of {@link #recordEdit}. */
    List<String> editedEngines() throws IOException {
        return record().edits().stream()
                .map(TextEdit::kind)
                .filter(kind -> kind.startsWith(ENGINE))
                .map(kind -> kind.substring(ENGINE.length()))
                .distinct()
                .toList();
    }

    /** Returns the writes that take back all but the {@link SetupRecord}, newest first. */
    List<Write> reversals(Findings findings) throws IOException {
        UndoRecord record = record();
        List<Write> reversals = new ArrayList<>();
        for (HostPath file : record.files()) {
            if (record.editsOf(file).get(0).kind().equals(LINK)) {
                if (Files.isSymbolicLink(entries.files().localEntry(file))) {
                    reversals.add(0, entries.removal(file));
                }
            } else if (!file.equals(SetupRecord.PATH)) {
                Optional<String> now = entries.files().tree().text(file);
                Optional<String> restored =
                        record.undo(file, now, (edit, text) -> kept(file, text, findings), edit -> false);
                if (namesNvidiasRuntime(restored) && !namesNvidiasRuntime(now)) {
                    requireNvidiasRuntime(file);
                }
                Replacement write = new TextEdit(file, TEXT, now, restored).toWrite(entries.files());
                reversals.add(0, new ShortDiff(write.confidential(Secrets::mask)));
            }
        }
        return reversals;
    }

    /** Returns the transaction that makes the {@code last} writes of an undo, and deletes the undo record. */
    Transaction forgetting(List<Write> last) throws IOException {
        return journal.undoing(last);
    }

    private UndoRecord record() throws IOException {
        return journal.read().orElse(new UndoRecord(SetupRecord.PATH, List.of(), List.of()));
    }

    private static boolean namesNvidiasRuntime(Optional<String> config) {
        return config.filter(text -> text.contains(NvidiaRuntime.PROGRAM)).isPresent();
    }

    private void requireNvidiasRuntime(HostPath config) throws IOException {
        if (!NvidiaRuntime.isInstalled(entries.files().tree())) {
            throw Code.ENGINE_EDIT_REFUSED.refusal(
                    config,
                    "undoing the take-over would bring back NVIDIA's runtime, which is no longer installed",
                    "install NVIDIA's toolkit first");
        }
    }

    private static String kept(HostPath file, String text, Findings findings) {
        findings.add(Code.EDIT_NOT_UNDONE.at(
                file, "this has changed since setup wrote it, and is left as it is", "take setup's edit out by hand"));
        return text;
    }
}
