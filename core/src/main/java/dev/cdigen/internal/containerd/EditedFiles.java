package dev.cdigen.internal.containerd;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.internal.edit.Change;
import dev.cdigen.internal.edit.Diff;
import dev.cdigen.internal.edit.Edits;
import dev.cdigen.internal.edit.FileKind;
import dev.cdigen.internal.edit.Replacement;
import dev.cdigen.internal.edit.TextEdit;
import dev.cdigen.internal.edit.Transaction;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.HostPath;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Turns an edited {@link ConfigTree} into a {@link Change}, whose writes leave a loadable config after each. */
final class EditedFiles {
    private final ConfigTree disk;
    private final ConfigTree edited;

    /** Each file before the ones that name it, since containerd does not start if a file is not there yet. */
    private final List<TextEdit> ordered = new ArrayList<>();

    /** A file that is not among {@code kinds} is a config. */
    EditedFiles(ConfigTree disk, ConfigTree edited, Map<HostPath, FileKind> kinds) throws IOException {
        this.disk = disk;
        this.edited = edited;
        for (HostPath file : edited.editedFiles()) {
            ordered.add(kinds.getOrDefault(file, FileKind.CONFIG).edit(file, disk.text(file), edited.text(file)));
        }
        ordered.sort(Comparator.comparing((TextEdit edit) -> FileKind.of(edit) != FileKind.BASE_SPEC)
                .thenComparing(edit -> edit.file().equals(disk.root())));
    }

    static Edits newEdits(ConfigTree disk) {
        return new Edits(disk.host(), disk.root(), Code.CONTAINERD_EDIT_REFUSED, Code.UNDO_EDIT_KEPT);
    }

    Change recorded(List<Finding> findings) throws IOException {
        return change(addTo(newEdits(disk)).recorded().transaction(), findings);
    }

    Change unrecorded(List<Finding> findings) throws IOException {
        return change(addTo(newEdits(disk)).unrecorded().transaction(), findings);
    }

    Change undoing(Edits edits) throws IOException {
        Collections.reverse(ordered);
        return change(addTo(edits).undoing(List.of()).transaction(), edits.findings());
    }

    private Edits addTo(Edits edits) throws IOException {
        for (TextEdit edit : ordered) {
            boolean isPrivate = copiesPrivateFile(edit);
            edits.add(edit, write -> {
                Replacement shown = FileKind.of(edit) == FileKind.BASE_SPEC
                        ? write.withDiff(Diff.ofSummaries(BaseSpec::summary))
                        : write;
                return isPrivate ? shown.ownerOnly() : shown;
            });
        }
        return edits;
    }

    /** A new drop-in takes settings from the root, and a base spec from its parent. */
    private boolean copiesPrivateFile(TextEdit edit) throws IOException {
        Optional<HostPath> source = switch (FileKind.of(edit)) {
            case CONFIG -> edit.before().isEmpty() ? Optional.of(disk.root()) : Optional.empty();
            case BASE_SPEC ->
                edit.after().flatMap(text -> BaseSpec.parse(edit.file(), text)).flatMap(BaseSpec::parent);
            default -> Optional.empty();
        };
        return source.isPresent()
                && disk.host()
                        .findFile(source.get())
                        .filter(found -> (found.status().mode() & 0004) == 0)
                        .isPresent();
    }

    private Change change(Transaction transaction, List<Finding> findings) throws IOException {
        List<Finding> hazards = hazardsOfRestarting();
        boolean restart = hazards.isEmpty()
                && ordered.stream().anyMatch(edit -> edit.isChange() && FileKind.of(edit) != FileKind.MANIFEST);
        return new Change(
                transaction,
                Stream.concat(hazards.stream(), findings.stream()).toList(),
                restart ? new Change.Restart(List.of(service()), false) : Change.Restart.NONE);
    }

    private List<Finding> hazardsOfRestarting() throws IOException {
        ConfigTree result = edited.written();
        try {
            return ByRelease.ask(
                            result.releases(),
                            release -> RuntimeChecks.stoppingEveryPod(result, release),
                            finding -> finding)
                    .stream()
                    .map(Findings::softened)
                    .toList();
        } catch (CdiException unloadable) {
            return unloadable.findings().stream().map(Findings::softened).toList();
        }
    }

    private String service() throws IOException {
        Optional<RancherConfig> rancher = RancherConfig.owning(disk.root(), disk.host());
        return rancher.isPresent() ? rancher.get().service(disk.host()) : "containerd";
    }
}
