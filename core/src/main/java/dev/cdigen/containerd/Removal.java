package dev.cdigen.containerd;

import dev.cdigen.containerd.internal.ConfigFile;
import dev.cdigen.containerd.internal.ConfigTree;
import dev.cdigen.containerd.internal.ContainerdCode;
import dev.cdigen.containerd.internal.Faults;
import dev.cdigen.containerd.internal.Release;
import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.internal.Findings;
import dev.cdigen.host.internal.HostPath;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Plans one {@code remove}: takes back the recorded steps, newest first. */
final class Removal {
    private final ConfigTree disk;
    private final Optional<Release> named;
    private final Findings findings = new Findings();

    /** Files that are back to the byte, and so cannot be worse than they were. */
    private final Set<HostPath> exact = new HashSet<>();

    /** Files that we created and others have changed. They stay, and so must their import. */
    private final Set<String> kept = new HashSet<>();

    Removal(ConfigTree disk, Optional<Release> named) {
        this.disk = disk;
        this.named = named;
    }

    Draft draft() throws IOException {
        UndoRecord record = UndoRecord.read(disk)
                .orElseThrow(() -> ContainerdCode.UNDO_RECORD_MISSING.refusal(
                        UndoRecord.pathFor(disk.root()),
                        "there is no undo record, so cdi has not configured this file or has already undone it",
                        "check --config; settings made by other means must be removed by hand"));
        List<HostPath> files = record.steps().stream()
                .map(UndoRecord.Step::file)
                .distinct()
                .sorted(Comparator.comparing(file -> file.equals(disk.root())))
                .toList();
        ConfigTree restored = disk;
        for (HostPath file : files) {
            restored = restored.with(file, restore(file, record));
        }
        requireNoNewFaults(restored);
        return Draft.ofUndoing(disk, restored, record, findings.toList());
    }

    private Optional<String> restore(HostPath file, UndoRecord record) throws IOException {
        List<UndoRecord.Step> steps =
                record.steps().stream().filter(step -> step.file().equals(file)).toList();
        Optional<String> text = disk.text(file);
        for (int i = steps.size() - 1; i >= 0; i--) {
            text = undo(steps.get(i), text);
        }
        if (text.equals(steps.get(0).before())) {
            exact.add(file);
        } else if (text.isPresent()
                && (steps.get(0).before().isEmpty() || steps.get(0).manifest())) {
            kept.add(file.toString());
            findings.add(ContainerdCode.UNDO_EDIT_KEPT.at(
                    file, "this file stays, because of changes made since configure", "delete it if it is not needed"));
        }
        return text;
    }

    private Optional<String> undo(UndoRecord.Step step, Optional<String> text) {
        if (text.isEmpty() || text.equals(step.before())) {
            return text;
        }
        boolean untouched = text.equals(step.after());
        if (step.manifest()) {
            return untouched ? step.before() : text;
        }
        if (untouched && kept.isEmpty()) {
            return step.before();
        }
        Revert revert = new Revert(step, kept, findings);
        return untouched && !revert.addsKeptImport()
                ? step.before()
                : Optional.of(revert.applyTo(ConfigFile.parse(step.file(), text.get()))
                        .text());
    }

    /** Somebody may have come to depend on what we added, say by making the runtime the default. */
    private void requireNoNewFaults(ConfigTree restored) throws IOException {
        for (Release release : named.map(List::of).orElse(List.of(Release.values()))) {
            if (!faults(disk, release).isEmpty()) {
                continue;
            }
            for (Finding fault : faults(restored, release)) {
                if (exact.stream().noneMatch(file -> (fault.location() + ":").startsWith(file + ":"))) {
                    throw ContainerdCode.CONTAINERD_EDIT_REFUSED.refusal(
                            fault.location(),
                            "a later edit depends on what configure added: without it " + fault.message(),
                            "take that edit back, and run remove again");
                }
            }
        }
    }

    private static List<Finding> faults(ConfigTree tree, Release release) throws IOException {
        try {
            return Faults.of(tree.effective(release));
        } catch (CdiException unloadable) {
            return unloadable.findings();
        }
    }
}
