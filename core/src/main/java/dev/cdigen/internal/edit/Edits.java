package dev.cdigen.internal.edit;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.finding.MarkedText;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Resolved;
import dev.cdigen.internal.host.Tree;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.toolkit.NvidiaRuntime;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/**
 * The edits of one plan to a host's files, or their undoing. Every config, unit and drop-in goes through the guards
 * here, and into the undo record. Files are written in the order of their first edit.
 */
public final class Edits {
    private static final Set<FileKind> CONTAINERD_KINDS =
            EnumSet.of(FileKind.CONFIG, FileKind.BASE_SPEC, FileKind.MANIFEST);

    private final VisibleHost host;
    private final HostFiles files;
    private final UndoJournal journal;
    private final Optional<HostPath> home;
    private final Change.Restart restart;
    private final Map<HostPath, TextEdit> edits = new LinkedHashMap<>();
    private final Map<HostPath, Write> writes = new LinkedHashMap<>();
    private final Findings findings = new Findings();

    /** The files that an undo cannot wholly put back, and whose edits stay in the record. */
    private final Set<HostPath> kept = new HashSet<>();

    private Code refusedCode = Code.ENGINE_EDIT_REFUSED;
    private Code keptCode = Code.UNDO_EDIT_KEPT;

    /**
     * Starts a plan whose undo record lies beside {@code config}.
     *
     * @param home that of the user who runs the engine rootless, if one does
     */
    public Edits(VisibleHost host, HostPath config, Optional<HostPath> home, Change.Restart restart) {
        this.host = host;
        this.files = new HostFiles(host.tree());
        this.journal = new UndoJournal(files, config);
        this.home = home;
        this.restart = restart;
    }

    /** Starts a plan for root's files, which gives these codes to a refused edit and to one that an undo keeps. */
    public Edits(Tree host, HostPath config, Code refused, Code kept) {
        this(new VisibleHost(host.machine()), config, Optional.empty(), Change.Restart.NONE);
        this.refusedCode = refused;
        this.keptCode = kept;
    }

    /** Returns where the undo record and the lock are. */
    public HostPath directory() {
        return journal.subject().parent();
    }

    /** Returns the undo record; an empty one if there is none. */
    public UndoRecord record() throws IOException {
        if (host.mayHave(journal.path())) {
            requireOwnHome();
        }
        return journal.read().orElse(UndoRecord.empty(journal.subject()));
    }

    /** Returns a file's text with the edits so far, and with any byte-order mark. */
    public Optional<String> text(HostPath file) throws IOException {
        TextEdit edit = edits.get(file);
        return edit == null ? textOnDisk(file) : edit.after();
    }

    /** Gives a config a text that was made from {@link #text}. */
    public void put(HostPath file, String text) throws IOException {
        TextEdit earlier = edits.get(file);
        add(
                (earlier == null ? FileKind.SETTING : FileKind.of(earlier))
                        .edit(file, textOnDisk(file), Optional.of(text)),
                write -> write);
    }

    /** Writes a unit or drop-in whose whole text is ours. One that the operator has edited stays, with a warning. */
    public void putOwn(HostPath file, String text) throws IOException {
        putWhole(FileKind.TEXT, file, text, write -> write);
    }

    /** Does as {@link #putOwn} for a script. */
    public void putProgram(HostPath file, String script) throws IOException {
        putWhole(FileKind.PROGRAM, file, script, write -> write.withMode("rwxr-xr-x"));
    }

    /** Makes a symbolic link, unless the name is taken. */
    public void link(HostPath entry, HostPath target) throws IOException {
        if (host.tree().findEntry(entry).isEmpty()) {
            edits.put(entry, FileKind.LINK.edit(entry, Optional.empty(), Optional.of(target.toString())));
            writes.put(entry, new Entries(files).link(entry, target));
        }
    }

    public void unlink(HostPath entry) throws IOException {
        writes.put(entry, new Entries(files).removal(entry));
    }

    /**
     * Adds any edit of a text.
     *
     * @param options gives the write another mode or diff than the usual
     * @throws CdiException if the file is masked, special, hard-linked, Nix's or another user's
     */
    public void add(TextEdit edit, UnaryOperator<Replacement> options) throws IOException {
        Diff diff = FileKind.of(edit).isWhole() ? Diff.NEW_LINES.shortened() : Diff.SETTINGS;
        writes.put(edit.file(), options.apply(guarded(edit).withDiff(diff)));
        edits.put(edit.file(), edit);
    }

    /** Records an edit that another part of the transaction makes. */
    public void addToRecord(TextEdit edit) {
        edits.put(edit.file(), edit);
    }

    public void report(Finding finding) {
        findings.add(finding);
    }

    /** Keeps a file's edits in the record after an undo. */
    public void keep(HostPath file) {
        kept.add(file);
    }

    /** Reports that an undo leaves something of ours in {@code file}, and keeps that file's edits in the record. */
    public void keep(HostPath file, Object place, String message) {
        kept.add(file);
        report(keptCode.at(
                place, message, "put it back by hand and undo again; to leave it so, delete " + journal.path()));
    }

    public List<Finding> findings() {
        return findings.toList();
    }

    /** Returns the plan that records the edits, and then makes them. */
    public Change recorded() throws IOException {
        return Change.of(
                journal.recording(List.copyOf(edits.values()), List.copyOf(writes.values())), findings(), restart);
    }

    /** Returns the plan that makes the edits under the record's lock, and records none. */
    public Change unrecorded() throws IOException {
        return Change.of(journal.recording(List.of(), List.copyOf(writes.values())), findings(), restart);
    }

    /** Returns the plan that takes back every recorded edit, keeping what others have changed since. */
    public Change undone() throws IOException {
        return undoing(reversals(file -> true, Reverter::revert));
    }

    /** Returns the plan that makes the writes so far and then {@code more}, and drops the undone edits from the record. */
    public Change undoing(List<Write> more) throws IOException {
        return Change.of(journal.undoing(Lists.concat(List.copyOf(writes.values()), more), kept), findings(), restart);
    }

    /** Returns the writes that take back the recorded edits of the {@code selected} files, newest first. */
    public List<Write> reversals(Predicate<HostPath> selected, UndoRecord.Merge merge) throws IOException {
        UndoRecord record = record();
        List<Write> reversals = new ArrayList<>();
        for (HostPath file : record.files().stream().filter(selected).toList()) {
            TextEdit last = record.editsOf(file).get(record.editsOf(file).size() - 1);
            if (FileKind.of(last) != FileKind.LINK) {
                reversal(record, file, FileKind.of(last), merge).ifPresent(write -> reversals.add(0, write));
            } else if (last.after()
                    .equals(host.tree()
                            .findEntry(file)
                            .map(found -> found.status().target()))) {
                reversals.add(0, new Entries(files).removal(file));
            }
        }
        return reversals;
    }

    /** A file that cannot be edited any more is kept, so that the others are still undone. */
    private Optional<Write> reversal(UndoRecord record, HostPath file, FileKind kind, UndoRecord.Merge merge)
            throws IOException {
        TextEdit undo;
        Replacement write;
        try {
            Optional<String> now = textOnDisk(file);
            Optional<String> restored = record.undo(file, now, merge, this, edit -> false);
            undo = kind.edit(file, now, restored);
            write = guarded(undo);
        } catch (CdiException refusal) {
            kept.add(file);
            refusal.findings()
                    .forEach(cause -> report(keptCode.at(
                            MarkedText.of(cause).location(),
                            "cdigen's edit stays: " + MarkedText.of(cause).message(),
                            MarkedText.of(cause).fix() + ", and undo again")));
            return Optional.empty();
        }
        if (!undo.isChange()) {
            return Optional.empty();
        }
        requireRuntimeFor(undo, record);
        Diff diff = (name, before, after) -> ChangedSettings.diff(
                name, kind.isWhole() ? Format.LINES : Format.of(name, before, after), before, after, true);
        return Optional.of(write.withDiff(diff.shortened()));
    }

    private void putWhole(FileKind kind, HostPath file, String text, UnaryOperator<Replacement> options)
            throws IOException {
        TextEdit edit = kind.edit(file, textOnDisk(file), Optional.of(text));
        if (edit.isChange() && edit.before().isPresent() && isEditedSinceWritten(file, edit.before())) {
            report(Code.FILE_EDITED.at(
                    file,
                    "this has been edited since cdigen wrote it, so it is left as it is",
                    "move the edits to a drop-in of your own, delete this file, and run this again"));
        } else {
            add(edit, options);
        }
    }

    /** A text that the record holds is not the only copy. The newest {@code before} is on disk after a killed run. */
    private boolean isEditedSinceWritten(HostPath file, Optional<String> text) throws IOException {
        try {
            List<TextEdit> earlier = record().editsOf(file);
            return !earlier.isEmpty()
                    && earlier.stream().noneMatch(edit -> text.equals(edit.after()) || text.equals(edit.before()));
        } catch (AccessDeniedException notRoot) {
            return false; // Only its owner may read the record, and anyone may plan.
        }
    }

    /** Keeps a byte-order mark, which reading for the settings alone drops. */
    private Optional<String> textOnDisk(HostPath file) throws IOException {
        Optional<Resolved> found = host.tree().findFile(file);
        if (found.isEmpty()) {
            return Optional.empty();
        }
        byte[] bytes = host.machine().read(found.get().path());
        String text = new String(bytes, UTF_8);
        if (!Arrays.equals(text.getBytes(UTF_8), bytes)) {
            throw refusedCode.refusal(file, "it is not UTF-8, so an edit would change other bytes", "save it as UTF-8");
        }
        return Optional.of(text);
    }

    private Replacement guarded(TextEdit edit) throws IOException {
        if (edit.isChange()) {
            // NixOS has a place for containerd's drop-ins and base specs, and its planner knows which.
            boolean generated = host.isNixos() && !CONTAINERD_KINDS.contains(FileKind.of(edit));
            if (generated || files.realPath(edit.file()).startsWith(HostPath.NIX_STORE)) {
                throw refusedCode.refusal(
                        edit.file(),
                        "Nix generates this engine's config, so an edit would not last",
                        "use cdigen's NixOS module");
            }
            requireOwnHome();
            files.requireWritable(edit.file());
        }
        return Replacement.of(
                        files.local(edit.file()),
                        edit.file().toString(),
                        edit.before().orElse(null),
                        edit.after().orElse(null))
                .requireNoHardLinks(refusedCode);
    }

    /** Root must not write where a user's links or undo record lead, nor leave root's files in a home. */
    private void requireOwnHome() throws IOException {
        boolean asRootForAUser = home.isPresent()
                && "root".equals(System.getProperty("user.name"))
                && host.peek(home.get())
                        .filter(found -> found.status().uid() != 0)
                        .isPresent();
        if (asRootForAUser) {
            throw refusedCode.refusal(
                    journal.subject(), "this engine's files belong to its user", "run this as that user, without sudo");
        }
    }

    /** Setup's record does not mark a take-over, so the text that comes back is looked at too. */
    private void requireRuntimeFor(TextEdit undo, UndoRecord record) throws IOException {
        boolean takeOver =
                record.editsOf(undo.file()).stream().anyMatch(edit -> FileKind.of(edit) == FileKind.TAKE_OVER)
                        || mentionsOfRuntime(undo.after()) > mentionsOfRuntime(undo.before());
        if (takeOver && !NvidiaRuntime.isInstalled(host.tree())) {
            throw refusedCode.refusal(
                    undo.file(),
                    "undoing the take-over would bring back NVIDIA's runtime, which is no longer installed",
                    "install NVIDIA's toolkit first, or keep the edits and delete " + journal.path());
        }
    }

    private static int mentionsOfRuntime(Optional<String> text) {
        return text.orElse("").split(NvidiaRuntime.PROGRAM, -1).length - 1;
    }
}
