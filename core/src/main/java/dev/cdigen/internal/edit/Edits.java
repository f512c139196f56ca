package dev.cdigen.internal.edit;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Resolved;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.text.Quoted;
import dev.cdigen.internal.text.Secrets;
import dev.cdigen.internal.toolkit.NvidiaRuntime;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The files of one engine while a plan edits them. They are written in the order of their first edit. */
public final class Edits {
    /** The kind of an edit that took NVIDIA's runtime out, in the undo record. */
    static final String TAKE_OVER = "take-over";

    private static final String SETTING = "setting";
    private static final String PROGRAM = "program";

    private final VisibleHost host;
    private final UndoJournal journal;
    private final Optional<HostPath> home;
    private final Change.Restart restart;
    private final Map<HostPath, TextEdit> edits = new LinkedHashMap<>();
    private final Findings findings = new Findings();

    /**
     * Starts a plan whose undo record lies beside {@code config}.
     *
     * @param home that of the user who runs the engine rootless, if one does
     */
    public Edits(VisibleHost host, HostPath config, Optional<HostPath> home, Change.Restart restart) {
        this.host = host;
        this.home = home;
        this.journal = new UndoJournal(new HostFiles(host.tree()), config);
        this.restart = restart;
    }

    /** Returns where the undo record and the lock are. */
    public HostPath directory() {
        return journal.subject().parent();
    }

    /** Returns a file's text with the edits so far. */
    public Optional<String> text(HostPath file) throws IOException {
        TextEdit edit = edits.get(file);
        return edit == null ? textOnDisk(file) : edit.after();
    }

    public void put(HostPath file, String text) throws IOException {
        put(file, SETTING, text);
    }

    public void putProgram(HostPath file, String script) throws IOException {
        put(file, PROGRAM, script);
    }

    /** Gives a file the text in which a runtime no longer runs NVIDIA's program, which it did at {@code place}. */
    public void takeOver(HostPath file, String text, Object place, String runtime) throws IOException {
        if (text(file).equals(Optional.of(text))) {
            return;
        }
        put(file, TAKE_OVER, text);
        findings.add(Code.RUNTIME_TAKEN_OVER.at(
                place,
                "the runtime " + Quoted.of(runtime) + " no longer runs NVIDIA's, so NVIDIA_VISIBLE_DEVICES alone gives"
                        + " no GPU",
                "ask for the GPU by its CDI name"));
    }

    public void report(Finding finding) {
        findings.add(finding);
    }

    /** Returns the plan that makes the edits, and records them. */
    public Change recorded() throws IOException {
        List<TextEdit> changes =
                edits.values().stream().filter(TextEdit::isChange).toList();
        return Change.of(journal.recording(changes, writes(changes)), findings.toList(), restart);
    }

    /** Returns the plan that takes back every recorded edit, keeping what others have changed since. */
    public Change undone() throws IOException {
        if (host.mayHave(journal.path())) {
            requireOwnHome();
        }
        UndoRecord record = journal.read().orElse(new UndoRecord(journal.subject(), List.of(), List.of()));
        List<TextEdit> reversals = new ArrayList<>();
        for (HostPath file : record.files()) {
            Optional<String> now = text(file);
            Optional<String> restored =
                    record.undo(file, now, (edit, text) -> Reverter.of(edit, text, findings), edit -> false);
            if (!restored.equals(now)) {
                requireRuntimeFor(record.editsOf(file));
                reversals.add(0, new TextEdit(file, SETTING, now, restored));
            }
        }
        return Change.of(journal.undoing(writes(reversals)), findings.toList(), restart);
    }

    private void put(HostPath file, String kind, String text) throws IOException {
        TextEdit earlier = edits.get(file);
        String lastingKind = earlier != null && earlier.kind().equals(TAKE_OVER) ? TAKE_OVER : kind;
        edits.put(file, new TextEdit(file, lastingKind, textOnDisk(file), Optional.of(text)));
    }

    /** Keeps a byte order mark, which reading for the settings alone drops. */
    private Optional<String> textOnDisk(HostPath file) throws IOException {
        Optional<Resolved> found = host.tree().findFile(file);
        if (found.isEmpty()) {
            return Optional.empty();
        }
        byte[] bytes = host.machine().read(found.get().path());
        String text = new String(bytes, UTF_8);
        if (!Arrays.equals(text.getBytes(UTF_8), bytes)) {
            throw Code.ENGINE_EDIT_REFUSED.refusal(
                    file, "it is not UTF-8, so an edit would change other bytes", "save it as UTF-8");
        }
        return Optional.of(text);
    }

    private List<Replacement> writes(List<TextEdit> changes) throws IOException {
        List<Replacement> writes = new ArrayList<>();
        for (TextEdit edit : changes) {
            requireEditable(edit.file());
            Replacement write = edit.toWrite(journal.files()).confidential(Secrets::mask);
            writes.add(edit.kind().equals(PROGRAM) ? write.withMode("rwxr-xr-x") : write);
        }
        return writes;
    }

    private void requireEditable(HostPath file) throws IOException {
        if (host.isNixos() || journal.files().realPath(file).startsWith(HostPath.NIX_STORE)) {
            throw Code.ENGINE_EDIT_REFUSED.refusal(
                    file, "Nix generates this engine's config, so an edit would not last", "use cdigen's NixOS module");
        }
        requireOwnHome();
    }

    /** Root must not write where a user's links or undo record lead, nor leave root's files in a home. */
    private void requireOwnHome() throws IOException {
        boolean asRootForAUser = home.isPresent()
                && "root".equals(System.getProperty("user.name"))
                && host.peek(home.get())
                        .filter(found -> found.status().uid() != 0)
                        .isPresent();
        if (asRootForAUser) {
            throw Code.ENGINE_EDIT_REFUSED.refusal(
                    journal.subject(), "this engine's files belong to its user", "run this as that user, without sudo");
        }
    }

    private void requireRuntimeFor(List<TextEdit> undone) throws IOException {
        for (TextEdit edit : undone) {
            if (edit.kind().equals(TAKE_OVER) && !NvidiaRuntime.isInstalled(host.tree())) {
                throw Code.ENGINE_EDIT_REFUSED.refusal(
                        edit.file(),
                        "undoing the take-over would bring back NVIDIA's runtime, which is no longer installed",
                        "install NVIDIA's toolkit first, or keep the edits and delete " + journal.path());
            }
        }
    }
}
