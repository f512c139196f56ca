package dev.cdigen.internal.generate;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Option;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.generate.Loader;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.discover.DriverFile;
import dev.cdigen.internal.discover.DriverFile.Trait;
import dev.cdigen.internal.discover.Gpu;
import dev.cdigen.internal.discover.Inventory;
import dev.cdigen.internal.elf.SystemDirectories;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.ContainerPath;
import dev.cdigen.internal.host.Tree;
import dev.cdigen.spec.ContainerEdits;
import dev.cdigen.spec.Hook;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Mounts the driver's files, and has NVIDIA's hooks make the links and rebuild the image's library cache. */
final class HooksLoader implements DriverLoader {
    private final Inventory inventory;
    private final NvidiaHooks hooks;
    private final Findings findings;

    /** The target of each link to a directory. */
    private final Map<ContainerPath, ContainerPath> directoryLinks = new HashMap<>();

    HooksLoader(Inventory inventory, GenerateOptions options, Findings findings) {
        this.inventory = inventory;
        this.hooks = new NvidiaHooks(inventory, options, findings);
        this.findings = findings;
        for (DriverFile file : inventory.files()) {
            if (file.isDirectory() && file.link().isPresent() && !isLeftOut(file)) {
                directoryLinks.put(file.path(), file.link().get().next());
            }
        }
    }

    @Override
    public ContainerEdits sharedEdits() {
        Layout layout = new Layout(inventory, findings);
        addFiles(layout);
        List<DriverFile> actions = layout.actions();
        ContainerEdits.Builder edits = Layout.mounting(actions);
        hooks.createSymlinks(Lists.filter(actions, action -> action.link().isPresent()))
                .ifPresent(edits::addHook);
        return edits.addHook(hooks.updateLdcache(folders())).build();
    }

    @Override
    public List<Hook> deviceHooks(List<Gpu> gpus) {
        List<DriverFile> links =
                gpus.stream().flatMap(gpu -> gpu.links().stream()).toList();
        return hooks.createSymlinks(links).stream().toList();
    }

    /** Adds files as mounts and links as links. No C library is added, since the cache hook could prefer it. */
    private void addFiles(Layout layout) {
        reportLibc();
        List<DriverFile> files = inventory.files().stream()
                .filter(file -> !isLeftOut(file))
                .map(file -> file.at(resolved(file.path())))
                .toList();
        files.stream().filter(file -> file.link().isEmpty()).forEach(layout::offer);
        for (DriverFile file : files) {
            // Skip a link that resolves to its own path: the hook would replace the mount point there.
            if (file.link()
                    .filter(link -> !resolved(link.next()).equals(file.path()))
                    .isPresent()) {
                layout.offer(file);
            }
        }
        for (DriverFile link : files) {
            if (link.isDirectory() && link.link().isPresent()) {
                ContainerPath target = resolved(link.link().get().next());
                if (!directoryLinks.containsKey(target)
                        && files.stream().noneMatch(file -> file.path().startsWith(target))) {
                    layout.offer(link.followed().at(target));
                }
            }
        }
    }

    /** Returns the cache's folders. Naming a system directory would move it ahead of the image's own. */
    private List<ContainerPath> folders() {
        return Stream.concat(inventory.libraries().stream(), inventory.libraries32().stream())
                .map(library -> resolved(library.file().path()).parent())
                .filter(directory -> !SystemDirectories.contains(directory))
                .distinct()
                .sorted()
                .toList();
    }

    /** Resolves linked directories, since a mount under one would put a real directory in the link's place. */
    private ContainerPath resolved(ContainerPath path) {
        ContainerPath resolved = path;
        ContainerPath above = path.parent();
        int links = 0;
        while (!above.isRoot() && !directoryLinks.isEmpty() && links < Tree.MAX_LINKS) {
            ContainerPath target = directoryLinks.get(above);
            if (target == null) {
                above = above.parent();
            } else {
                resolved = target.append(resolved.below(above));
                above = resolved.parent();
                links++;
            }
        }
        return resolved;
    }

    private static boolean isLeftOut(DriverFile file) {
        return file.is(Trait.HOLDS_LIBC) || file.is(Trait.NEEDS_HOST_LIBC);
    }

    private void reportLibc() {
        for (DriverFile mount : inventory.extraMounts()) {
            if (mount.is(Trait.HOLDS_LIBC)) {
                findings.add(Code.LOADER_FOREIGN_LIBC.at(
                        mount.origin(),
                        "it holds a C library, which the cache hook can make the image's own, so that every program there dies",
                        "leave the mount out, or use " + Option.LOADER.with(Loader.MOUNTS)));
            }
        }
        String programs = inventory.files().stream()
                .filter(file -> file.is(Trait.NEEDS_HOST_LIBC) && !file.isDirectory())
                .map(file -> file.path().name())
                .distinct()
                .collect(Collectors.joining(", "));
        for (DriverFile file : inventory.files()) {
            if (file.is(Trait.HOLDS_LIBC)) {
                findings.add(Code.LOADER_HOST_LIBC.at(
                        file.origin(),
                        "the cache hook could make the host's C library the image's own, so it is left out"
                                + (programs.isEmpty() ? "" : ", and with it " + programs),
                        "use " + Option.LOADER.with(Loader.MOUNTS) + " to keep it"));
            }
        }
    }
}
