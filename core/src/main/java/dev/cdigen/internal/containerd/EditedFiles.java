package dev.cdigen.internal.containerd;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.internal.edit.Change;
import dev.cdigen.internal.edit.Replacement;
import dev.cdigen.internal.edit.TextEdit;
import dev.cdigen.internal.edit.Transaction;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.text.Secrets;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Turns edited texts into a {@link Change}, whose writes leave a loadable config after each. */
final class EditedFiles {
    private final ConfigTree disk;
    private final ConfigTree edited;

    /** Each file before the ones that name it, since containerd does not start if a file is not there yet. */
    private final List<TextEdit> edits = new ArrayList<>();

    /** A file that is not among {@code kinds} is a config. */
    EditedFiles(ConfigTree disk, ConfigTree edited, Map<HostPath, FileKind> kinds) throws IOException {
        this.disk = disk;
        this.edited = edited;
        for (HostPath file : edited.editedFiles()) {
            edits.add(kinds.getOrDefault(file, FileKind.CONFIG).edit(file, disk, edited));
        }
        edits.sort(Comparator.comparing((TextEdit edit) -> FileKind.of(edit) != FileKind.BASE_SPEC)
                .thenComparing(edit -> edit.file().equals(disk.root())));
    }

    Change recorded(Optional<Release> named, List<Finding> findings) throws IOException {
        return change(disk.journal().recording(edits, writes()), named, findings);
    }

    Change unrecorded(Optional<Release> named, List<Finding> findings) throws IOException {
        return change(disk.journal().recording(List.of(), writes()), named, findings);
    }

    Change undoing(Optional<Release> named, List<Finding> findings) throws IOException {
        List<Replacement> writes = writes();
        Collections.reverse(writes);
        return change(disk.journal().undoing(writes), named, findings);
    }

    private Change change(Transaction transaction, Optional<Release> named, List<Finding> findings) throws IOException {
        List<Finding> hazards = hazardsOfRestarting(named);
        boolean restart = hazards.isEmpty()
                && edits.stream().anyMatch(edit -> edit.isChange() && FileKind.of(edit) != FileKind.MANIFEST);
        return new Change(
                transaction,
                Stream.concat(hazards.stream(), findings.stream()).toList(),
                restart ? new Change.Restart(List.of(service()), false) : Change.Restart.NONE);
    }

    private List<Finding> hazardsOfRestarting(Optional<Release> named) throws IOException {
        ConfigTree result = edited.written();
        try {
            return ByRelease.ask(
                            result.releases(named),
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
        Optional<RancherConfig> rancher = RancherConfig.owning(disk.root());
        return rancher.isPresent() ? rancher.get().service(disk.host()) : "containerd";
    }

    private List<Replacement> writes() throws IOException {
        List<Replacement> writes = new ArrayList<>();
        for (TextEdit edit : edits) {
            Replacement write = edit.toWrite(disk.files());
            if (write.isNeeded() && edit.before().isPresent() && edit.after().isPresent()) {
                requireOneName(write);
            }
            writes.add(
                    switch (FileKind.of(edit)) {
                        case CONFIG ->
                            (edit.before().isEmpty() && isPrivate(disk.root()) ? write.ownerOnly() : write)
                                    .confidential(Secrets::mask);
                        case BASE_SPEC ->
                            (extendsPrivateFile(edit) ? write.ownerOnly() : write).confidential(BaseSpecSummary::of);
                        case MANIFEST -> write;
                    });
        }
        return writes;
    }

    private boolean extendsPrivateFile(TextEdit baseSpec) throws IOException {
        Optional<HostPath> parent = baseSpec.after()
                .flatMap(text -> BaseSpec.parse(baseSpec.file(), text))
                .flatMap(BaseSpec::parent);
        return parent.isPresent() && isPrivate(parent.get());
    }

    private boolean isPrivate(HostPath file) throws IOException {
        return disk.host()
                .findFile(file)
                .filter(found -> (found.status().mode() & 0004) == 0)
                .isPresent();
    }

    /** A file is replaced by a rename, so that a kill cannot tear it. Its other names would keep the old content. */
    private static void requireOneName(Replacement write) throws IOException {
        Path local = write.target();
        if (local.getFileSystem().supportedFileAttributeViews().contains("unix")
                && (int) Files.getAttribute(local, "unix:nlink") > 1) {
            throw Code.CONTAINERD_EDIT_REFUSED.refusal(
                    write.name(),
                    "it has hard links, which would keep the old content",
                    "make its other names symbolic links, or copies");
        }
    }
}
