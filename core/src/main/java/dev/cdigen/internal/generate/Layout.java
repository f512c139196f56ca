package dev.cdigen.internal.generate;

import dev.cdigen.finding.Code;
import dev.cdigen.internal.discover.DriverFile;
import dev.cdigen.internal.discover.DriverFile.Trait;
import dev.cdigen.internal.discover.DriverLibrary;
import dev.cdigen.internal.discover.Inventory;
import dev.cdigen.internal.elf.SystemDirectories;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.ContainerPath;
import dev.cdigen.spec.ContainerEdits;
import dev.cdigen.spec.Mount;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Assigns each container path exactly one action: a mount or a link. */
final class Layout {
    /** A file's mount options. Each costs a system call, so it gets no {@code rbind} or {@code rprivate}. */
    private static final List<String> FILE = List.of("ro", "nosuid", "nodev", "bind");

    private static final List<String> DIRECTORY = List.of("ro", "nosuid", "nodev", "rbind", "rprivate");
    private static final List<String> WRITABLE = List.of("nosuid", "nodev", "rbind", "rprivate", "noexec");

    private final Findings findings;
    private final Map<ContainerPath, DriverFile> extra = new HashMap<>();
    private final Map<ContainerPath, DriverFile> actions = new LinkedHashMap<>();

    /** Starts from the user's mounts, which win over the driver's files. A device among them becomes a node instead. */
    Layout(Inventory inventory, Findings findings) {
        this.findings = findings;
        for (DriverFile mount : inventory.extraMounts()) {
            if (mount.source().status().isDevice()) {
                continue;
            }
            if (SystemDirectories.belongsToImage(mount.path())) {
                findings.add(Code.MOUNT_HIDES_IMAGE.at(
                        mount.origin(),
                        "it hides all that the image and the driver have in " + mount.path(),
                        "mount it elsewhere, or mount single files"));
            }
            DriverFile other = extra.putIfAbsent(mount.path(), mount);
            if (other != null && !other.source().path().equals(mount.source().path())) {
                findings.add(Code.PATH_CONFLICT.at(
                        mount.origin(),
                        mount.path() + " is also the target of " + other.origin(),
                        "leave one of them out"));
            }
        }
        actions.putAll(extra);
    }

    /** Adds an action, unless its path has one. */
    void offer(DriverFile file) {
        actions.putIfAbsent(file.path(), file);
    }

    /** Adds a mount for each library's name in {@code directory}. */
    void offerNames(ContainerPath directory, List<DriverLibrary> libraries) {
        libraries.forEach(library -> offer(library.file().followed().at(directory.append(library.name()))));
    }

    /** Returns the actions by path, without those below a mount: a runtime would fail, or write to the host. */
    List<DriverFile> actions() {
        List<DriverFile> kept = new ArrayList<>();
        Map<ContainerPath, Boolean> coveredDirectories = new HashMap<>();
        for (DriverFile action : actions.values()) {
            if (!coveredDirectories.computeIfAbsent(
                    action.path().parent(),
                    directory -> coveringAction(action.path()).isPresent())) {
                kept.add(action);
            }
        }
        kept.sort(Comparator.comparing(DriverFile::path));
        extra.values().stream().sorted(Comparator.comparing(DriverFile::path)).forEach(this::reportIfCovered);
        return kept;
    }

    private void reportIfCovered(DriverFile mount) {
        coveringAction(mount.path())
                .filter(directory -> !directory
                        .source()
                        .path()
                        .append(mount.path().below(directory.path()))
                        .equals(mount.source().path()))
                .ifPresent(directory -> findings.add(Code.PATH_CONFLICT.at(
                        mount.origin(),
                        mount.path() + " lies below the read-only mount " + directory.path(),
                        "choose another path in the container")));
    }

    /** Returns the topmost action at an ancestor of {@code path}. */
    private Optional<DriverFile> coveringAction(ContainerPath path) {
        DriverFile top = null;
        for (ContainerPath above = path.parent(); !above.isRoot(); above = above.parent()) {
            top = actions.getOrDefault(above, top);
        }
        return Optional.ofNullable(top);
    }

    /** Returns edits with a mount for each action that is no link. */
    static ContainerEdits.Builder mounting(List<DriverFile> actions) {
        ContainerEdits.Builder edits = ContainerEdits.builder();
        actions.stream().filter(action -> action.link().isEmpty()).forEach(action -> edits.addMount(mount(action)));
        return edits;
    }

    private static Mount mount(DriverFile file) {
        List<String> readOnly = file.isDirectory() ? DIRECTORY : FILE;
        return Mount.of(
                file.source().path().toString(), file.path().toString(), file.is(Trait.WRITABLE) ? WRITABLE : readOnly);
    }
}
