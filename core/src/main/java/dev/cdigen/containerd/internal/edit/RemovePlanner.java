package dev.cdigen.containerd.internal.edit;

import dev.cdigen.change.internal.TextEdit;
import dev.cdigen.change.internal.UndoRecord;
import dev.cdigen.containerd.internal.check.StartupFaults;
import dev.cdigen.containerd.internal.read.ConfigFile;
import dev.cdigen.containerd.internal.read.ConfigTree;
import dev.cdigen.containerd.internal.read.EffectiveConfig;
import dev.cdigen.containerd.internal.read.Keys;
import dev.cdigen.containerd.internal.read.Release;
import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Option;
import dev.cdigen.finding.internal.Findings;
import dev.cdigen.host.internal.HostPath;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Plans one {@code remove}: takes back the recorded steps, newest first. */
public final class RemovePlanner {
    private final ConfigTree disk;
    private final Optional<Release> named;
    private final Findings findings = new Findings();

    /** Files that are back to the byte, and so cannot be worse than they were. */
    private final Set<HostPath> exact = new HashSet<>();

    /** Files that we created and others have changed. They stay, and so must their import. */
    private final Set<String> kept = new HashSet<>();

    public RemovePlanner(ConfigTree disk, Optional<Release> named) {
        this.disk = disk;
        this.named = named;
    }

    public ConfigChange plan() throws IOException {
        UndoRecord record = disk.journal()
                .read()
                .orElseThrow(() -> Code.UNDO_RECORD_MISSING.refusal(
                        disk.journal().path(),
                        "there is no undo record, so cdi has not configured this file or has already undone it",
                        "check " + Option.CONFIG + "; settings made by other means must be removed by hand"));
        List<HostPath> files = record.files().stream()
                .sorted(Comparator.comparing(file -> file.equals(disk.root())))
                .toList();
        ConfigTree restored = disk;
        for (HostPath file : files) {
            restored = restored.with(file, restore(file, record));
        }
        requireNoNewFaults(restored);
        if (findings.toList().isEmpty() && !exact.containsAll(files)) {
            requireRuntimesGone(restored, record);
        }
        Set<HostPath> manifests = record.edits().stream()
                .filter(ConfigChange::isManifest)
                .map(TextEdit::file)
                .collect(Collectors.toSet());
        return ConfigChange.ofUndoing(disk, restored, manifests, findings.toList());
    }

    private Optional<String> restore(HostPath file, UndoRecord record) throws IOException {
        TextEdit first = record.editsOf(file).get(0);
        Optional<String> text = record.undo(file, disk.text(file), this::without, this::addsKeptImport);
        if (text.equals(first.before())) {
            exact.add(file);
        } else if (text.isPresent() && (first.before().isEmpty() || ConfigChange.isManifest(first))) {
            kept.add(file.toString());
            findings.add(Code.UNDO_EDIT_KEPT.at(
                    file,
                    "this file stays, because of changes made since configure",
                    ConfigChange.isManifest(first)
                            ? "delete it if it is not needed"
                            : "if it is not needed, first take it out of any imports, and then delete it"));
        }
        return text;
    }

    private String without(TextEdit edit, String text) {
        return ConfigChange.isManifest(edit)
                ? text
                : new EditReverter(edit, kept, findings)
                        .applyTo(ConfigFile.parse(edit.file(), text))
                        .text();
    }

    private boolean addsKeptImport(TextEdit edit) {
        return !kept.isEmpty()
                && !ConfigChange.isManifest(edit)
                && new EditReverter(edit, kept, findings).addsKeptImport();
    }

    /** Converting a config to a newer version, or splitting it, takes our keys to where no recorded step finds them. */
    private void requireRuntimesGone(ConfigTree restored, UndoRecord record) throws IOException {
        Release release = named.orElse(Release.V2_3);
        if (!faults(restored, release).isEmpty()) {
            return;
        }
        EffectiveConfig left = restored.effective(release);
        for (String name : left.runtimes()) {
            if (left.isNvidia(name) && wasAdded(name, record)) {
                throw Code.CONTAINERD_EDIT_REFUSED.refusal(
                        left.locate(Keys.runtime(name, Keys.TYPE)),
                        "the runtime \"" + name + "\" has been moved here since configure added it",
                        "delete its tables and any default_runtime_name that names it, and run remove again; to keep it, delete "
                                + disk.journal().path());
            }
        }
    }

    private static boolean wasAdded(String runtime, UndoRecord record) {
        return record.edits().stream()
                .anyMatch(step -> !ConfigChange.isManifest(step)
                        && defines(step, step.after(), runtime)
                        && !defines(step, step.before(), runtime));
    }

    private static boolean defines(TextEdit step, Optional<String> text, String runtime) {
        ConfigFile file = ConfigFile.parse(step.file(), text.orElse(""));
        return file.toml()
                .entriesIn(Keys.plugin(Keys.criPlugin(Math.max(1, file.version()))))
                .containsKey(Keys.runtime(runtime, Keys.BINARY));
    }

    /** Somebody may have come to depend on what we added, say by making the runtime the default. */
    private void requireNoNewFaults(ConfigTree restored) throws IOException {
        for (Release release : named.map(List::of).orElse(List.of(Release.values()))) {
            if (!faults(disk, release).isEmpty()) {
                continue;
            }
            for (Finding fault : faults(restored, release)) {
                if (exact.stream().noneMatch(file -> (fault.location() + ":").startsWith(file + ":"))) {
                    throw Code.CONTAINERD_EDIT_REFUSED.refusal(
                            fault.location(),
                            "a later edit depends on what configure added: without it " + fault.message(),
                            "take that edit back, and run remove again");
                }
            }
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
