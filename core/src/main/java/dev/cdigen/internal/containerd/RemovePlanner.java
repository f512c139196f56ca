package dev.cdigen.internal.containerd;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.edit.Change;
import dev.cdigen.internal.edit.Edits;
import dev.cdigen.internal.edit.FileKind;
import dev.cdigen.internal.edit.Reverter;
import dev.cdigen.internal.edit.TextEdit;
import dev.cdigen.internal.edit.UndoRecord;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.HostPath;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Plans one {@code remove}: takes back the recorded steps, newest first. */
public final class RemovePlanner {
    private final ConfigTree disk;
    private final Edits edits;

    /** Files that are back to the byte, and so cannot be worse than they were. */
    private final Set<HostPath> exact = new HashSet<>();

    /** Files that we created and others have changed. They stay, and so must their import. */
    private final Set<String> kept = new HashSet<>();

    public RemovePlanner(ConfigTree disk) {
        this.disk = disk;
        this.edits = EditedFiles.newEdits(disk);
    }

    public Change plan() throws IOException {
        Optional<UndoRecord> record = disk.journal().read();
        if (record.isPresent()) {
            return undo(record.get());
        }
        edits.report(Code.UNDO_RECORD_MISSING.at(
                disk.journal().path(),
                "there is no undo record, so there is nothing to undo",
                "if there should be, check " + Option.CONFIG.mention()
                        + "; settings made by other means are removed by hand"));
        return edits.undoing(List.of());
    }

    private Change undo(UndoRecord record) throws IOException {
        Map<HostPath, FileKind> kinds = new HashMap<>();
        record.edits().forEach(edit -> kinds.put(edit.file(), FileKind.of(edit)));
        List<HostPath> files = record.files().stream()
                .sorted(Comparator.comparing(file -> file.equals(disk.root())))
                .toList();
        ConfigTree restored = disk;
        for (HostPath file : files) {
            if (kinds.get(file) != FileKind.BASE_SPEC) {
                restored = restored.with(file, restore(file, record));
            }
        }
        restored = withoutCopiesInTheRoot(restored, record);
        for (HostPath file : files) {
            if (kinds.get(file) == FileKind.BASE_SPEC) {
                restored = withoutBaseSpec(restored, record.editsOf(file).get(0));
            }
        }
        requireNoNewFaults(restored);
        if (edits.findings().isEmpty()) {
            requireRuntimesGone(restored, record);
        }
        return new EditedFiles(disk, restored, kinds).undoing(edits);
    }

    private Optional<String> restore(HostPath file, UndoRecord record) throws IOException {
        TextEdit first = record.editsOf(file).get(0);
        Optional<String> text = record.undo(file, disk.text(file), this::without, edits, this::addsKeptImport);
        if (text.equals(first.before())) {
            exact.add(file);
        } else if (text.isPresent() && first.before().isEmpty() && isConfig(first)) {
            // Our settings are out of it, or have been reported, so the rest is no failure.
            kept.add(file.toString());
            edits.report(Findings.softened(Code.UNDO_EDIT_KEPT.at(
                    file,
                    "this file stays, because of changes made since configure",
                    file.equals(disk.root())
                            ? "delete it if it is not needed"
                            : "if it is not needed, first take it out of any imports, and then delete it")));
        }
        return text;
    }

    private String without(TextEdit edit, String text, Edits plan) {
        if (!isConfig(edit)) {
            return Reverter.revert(edit, text, plan);
        }
        ConfigFile file = new MigrationReverter(edit).applyTo(ConfigFile.parse(edit.file(), text));
        return new EditReverter(edit, kept, plan).applyTo(file).text();
    }

    private boolean addsKeptImport(TextEdit edit) {
        return !kept.isEmpty() && isConfig(edit) && new EditReverter(edit, kept, edits).addsKeptImport();
    }

    /** All of CRI fails for want of a base spec, so one that any setting still names stays. */
    private ConfigTree withoutBaseSpec(ConfigTree restored, TextEdit first) throws IOException {
        boolean inUse = restored.load(Release.V2_3).stream()
                .anyMatch(file -> file.toml()
                        .valuesIn(List.of())
                        .containsValue(first.file().toString()));
        if (inUse) {
            edits.keep(first.file(), first.file(), "this base spec stays, because the config still names it");
            return restored;
        }
        exact.add(first.file());
        return restored.with(first.file(), first.before());
    }

    /** Converting a config to a newer version also copies the settings of its imports into the root. */
    private ConfigTree withoutCopiesInTheRoot(ConfigTree restored, UndoRecord record) throws IOException {
        List<TextEdit> ofImports = new ArrayList<>(record.edits());
        ofImports.removeIf(edit -> !isConfig(edit) || edit.file().equals(disk.root()));
        if (ofImports.isEmpty() || exact.contains(disk.root())) {
            return restored;
        }
        Collections.reverse(ofImports);
        ConfigFile root = restored.file(disk.root());
        for (TextEdit edit : ofImports) {
            root = new MigrationReverter(edit).applyTo(root);
        }
        return root.text().equals(restored.file(disk.root()).text()) ? restored : restored.with(root);
    }

    /** Splitting a config takes our keys to where no recorded edit finds them. */
    private void requireRuntimesGone(ConfigTree restored, UndoRecord record) throws IOException {
        Release release = disk.releaseOrNewest();
        if (exact.containsAll(record.files()) || !faults(restored, release).isEmpty()) {
            return;
        }
        EffectiveConfig left = restored.effective(release);
        for (TextEdit edit : record.edits()) {
            for (String name : isConfig(edit) ? addedRuntimes(edit) : Set.<String>of()) {
                // A file that had the runtime before we added it to another is no move.
                boolean moved = !disk.file(edit.file()).runtimes().contains(name)
                        || restored.file(edit.file()).runtimes().contains(name);
                if (moved && left.runtimes().contains(name)) {
                    throw Code.CONTAINERD_EDIT_REFUSED.refusal(
                            left.locate(Keys.runtime(name, Keys.TYPE)),
                            "the runtime \"" + name + "\" has been moved here since configure added it",
                            "delete its tables and try again; to keep it, delete "
                                    + disk.journal().path());
                }
            }
        }
    }

    private static Set<String> addedRuntimes(TextEdit edit) {
        Set<String> added =
                ConfigFile.parse(edit.file(), edit.after().orElseThrow()).runtimes();
        added.removeAll(ConfigFile.parse(edit.file(), edit.before().orElse("")).runtimes());
        added.remove(Keys.RUNC);
        return added;
    }

    private static boolean isConfig(TextEdit edit) {
        return FileKind.of(edit) == FileKind.CONFIG;
    }

    /** Somebody may have come to depend on what we added, say by making the runtime the default. */
    private void requireNoNewFaults(ConfigTree restored) throws IOException {
        for (Release release : disk.release().map(List::of).orElse(List.of(Release.values()))) {
            if (!faults(disk, release).isEmpty()) {
                continue;
            }
            for (Finding fault : faults(restored, release)) {
                if (exact.stream().noneMatch(file -> (fault.location() + ":").startsWith(file + ":"))) {
                    throw Code.CONTAINERD_EDIT_REFUSED.refusal(
                            fault.location(),
                            "a later edit depends on what configure added: without it " + fault.message(),
                            "take that edit back, and try again");
                }
            }
            requirePodsStillStart(restored, release);
        }
    }

    /** NVIDIA's runtime is taken over so that it can be uninstalled. Any other missing program is only warned of. */
    private void requirePodsStillStart(ConfigTree restored, Release release) throws IOException {
        if (!faults(restored, release).isEmpty()
                || !RuntimeChecks.stoppingEveryPod(disk, release).isEmpty()) {
            return;
        }
        EffectiveConfig config = restored.effective(release);
        List<Finding> missing = RuntimeChecks.stoppingEveryPod(restored, release);
        if (!missing.isEmpty() && config.isNvidia(config.defaultRuntime())) {
            throw Code.RUNTIME_FILE_MISSING.refusal(
                    missing.get(0).location(),
                    "once undone, " + missing.get(0).message(),
                    "install it first; to keep the config as it is, delete "
                            + disk.journal().path());
        }
    }

    private static List<Finding> faults(ConfigTree tree, Release release) throws IOException {
        try {
            return StartupFaults.of(tree.effective(release));
        } catch (CdiException unloadable) {
            return unloadable.findings();
        }
    }
}
