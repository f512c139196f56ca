package dev.cdigen.internal.ldso;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Job;
import dev.cdigen.finding.Severity;
import dev.cdigen.generate.Loader;
import dev.cdigen.internal.elf.MergeHook;
import dev.cdigen.internal.host.FileStatus;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Lookup;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.host.Resolved;
import dev.cdigen.internal.host.Tree;
import dev.cdigen.spec.Hook;
import dev.cdigen.spec.Mount;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A simulated container after the runtime has applied a spec's mounts and run its hooks.
 *
 * <p>The model knows x86-64 and aarch64. It leaves out {@code glibc-hwcaps} directories, {@code /etc/ld.so.preload},
 * setuid programs, a read-only root, and every hook but the merge hook, {@code create-symlinks} and {@code
 * update-ldcache}. It does not read a compat driver's note, so on a Jetson it names the host's driver even where the
 * image's is used.
 */
public final class SimulatedContainer {
    private static final String REGENERATE = "write the spec again with " + Job.GENERATE.mention();

    private final Tree host;
    private final ContainerFiles view;
    private final List<StartProblem> problems = new ArrayList<>();
    private final Map<HostPath, LibraryCache> caches = new HashMap<>();
    private boolean rebuiltCache;

    /** A problem that a runtime or a hook meets while starting the container. */
    public record StartProblem(Code code, String message, String fix) {
        public Finding at(String location) {
            return code.at(location, message, fix);
        }
    }

    private SimulatedContainer(Machine host, Optional<Machine> image) {
        this.host = new Tree(host);
        this.view = new ContainerFiles(host, image);
    }

    public static SimulatedContainer start(Machine host, Machine image, LinkingEdits edits) throws IOException {
        return new SimulatedContainer(host, Optional.of(image)).apply(edits);
    }

    /** Applies the edits to an image with nothing in it. */
    public static SimulatedContainer startEmpty(Machine host, LinkingEdits edits) throws IOException {
        return new SimulatedContainer(host, Optional.empty()).apply(edits);
    }

    public ContainerFiles view() {
        return view;
    }

    /** Returns all problems in order, though a runtime would stop at the first. */
    public List<StartProblem> problems() {
        return problems;
    }

    public boolean starts() {
        return problems.stream().noneMatch(problem -> problem.code().severity() == Severity.ERROR);
    }

    public boolean hasRebuiltCache() {
        return rebuiltCache;
    }

    /** Returns the library cache in {@code file}, as the hooks have left it. */
    public LibraryCache cache(HostPath file) throws IOException {
        LibraryCache cache = caches.get(file);
        if (cache == null) {
            cache = LibraryCache.read(view, file);
            caches.put(file, cache);
        }
        return cache;
    }

    private SimulatedContainer apply(LinkingEdits edits) throws IOException {
        for (Mount mount : edits.mounts()) {
            mount(mount);
        }
        for (Hook call : edits.hooks()) {
            NvidiaHookCall hook = new NvidiaHookCall(call);
            if (MergeHook.isCalledBy(call)) {
                problems.addAll(new MergeHookRun(this, call).run());
            } else if (hook.createsLinks()) {
                for (String link : hook.values("link")) {
                    link(link);
                }
            } else if (hook.updatesCache()) {
                Optional<LibraryCache> cache = new UpdateLdcacheHook(host, view, hook).run();
                cache.ifPresent(rebuilt -> caches.put(LibraryCache.FILE, rebuilt));
                rebuiltCache |= cache.isPresent();
            }
        }
        return this;
    }

    private void mount(Mount mount) throws IOException {
        HostPath destination = HostPath.ROOT.resolve(mount.containerPath());
        Optional<HostPath> point = view.place(destination);
        if (point.isEmpty()) {
            failStart("the mount at " + destination + " meets a symbolic link loop", "remove the loop from the image");
            return;
        }
        ContainerFiles.Bind bind = bind(mount, point.get());
        Optional<Resolved> existing = view.tree().find(point.get());
        if (existing.isPresent()
                && existing.get().status().isDirectory() != bind.status().isDirectory()) {
            failStart(
                    "the mount at " + destination + " puts a "
                            + (bind.status().isDirectory() ? "directory over a file" : "file over a directory"),
                    "remove " + point.get() + " from the image, or the mount from the spec");
        } else if (existing.isPresent() || canCreate("the mount point", point.get())) {
            if (existing.isEmpty()) {
                noteDanglingLink(destination);
            }
            view.mount(bind);
        }
    }

    private ContainerFiles.Bind bind(Mount mount, HostPath point) throws IOException {
        if (!LinkingEdits.isBind(mount)) {
            return new ContainerFiles.Bind(mount, point, FileStatus.DIRECTORY, Optional.empty());
        }
        Lookup source = host.lookUp(HostPath.ROOT.resolve(mount.hostPath()));
        if (source instanceof Lookup.Found found) {
            return new ContainerFiles.Bind(
                    mount,
                    point,
                    found.resolved().status(),
                    Optional.of(found.resolved().path()));
        }
        if (!(source instanceof Lookup.Absent absent) || absent.recorded()) {
            failStart("the host has no " + mount.hostPath() + " to mount", REGENERATE);
        }
        FileStatus guess = view.tree().find(point).map(Resolved::status).orElse(FileStatus.of(FileStatus.Type.FILE, 0));
        return new ContainerFiles.Bind(mount, point, guess, Optional.empty());
    }

    private void noteDanglingLink(HostPath destination) throws IOException {
        Optional<String> target =
                view.tree().findEntry(destination).map(link -> link.status().target());
        if (target.isPresent() && !target.get().startsWith("/")) {
            problems.add(new StartProblem(
                    Code.MOUNT_ON_DANGLING_LINK,
                    "the mount at " + destination + " meets a link to " + target.get()
                            + ", which does not exist; runc starts this container, but crun may not",
                    "remove the link from the image, or " + ImageComparison.useLoader(Loader.MERGE)));
        }
    }

    private void link(String argument) throws IOException {
        String[] parts = argument.split("::", -1);
        if (parts.length != 2) {
            failStart("the create-symlinks hook cannot read --link " + argument, "write it as TARGET::LINK");
            return;
        }
        HostPath link = HostPath.ROOT.resolve(parts[1]);
        Optional<HostPath> path = view.place(link.parent()).map(directory -> directory.append(link.name()));
        if (path.isEmpty()) {
            failStart("the link " + link + " is behind a symbolic link loop", "remove the loop from the image");
        } else {
            link(link, path.get(), parts[0]);
        }
    }

    private void link(HostPath link, HostPath path, String target) throws IOException {
        Optional<FileStatus> existing = view.tree().findEntry(path).map(Resolved::status);
        Optional<ContainerFiles.Bind> mounted =
                view.bindOver(path).filter(bind -> bind.point().equals(path));
        if (existing.filter(status -> status.target().equals(target)).isPresent()) {
            return;
        }
        if (mounted.isPresent()) {
            problems.add(new StartProblem(
                    Code.LINK_IS_MOUNT,
                    link + " is a mount of " + mounted.get().mount().hostPath()
                            + ", and the create-symlinks hook also makes it a link to " + target
                            + ", so the container stops with \"device or resource busy\"",
                    REGENERATE + ", or drop the mount or the --link"));
        } else if (existing.filter(FileStatus::isDirectory).isPresent()) {
            failStart(
                    "the create-symlinks hook cannot replace the directory " + link + " with a link",
                    "remove the directory from the image, or the --link from the spec");
        } else if (canCreate("the link", path)) {
            view.link(path, target);
        }
    }

    private boolean canCreate(String what, HostPath path) throws IOException {
        HostPath above = path.parent();
        while (view.tree().findEntry(above).isEmpty()) {
            above = above.parent();
        }
        Optional<ContainerFiles.Bind> readOnly = view.bindOver(above).filter(ContainerFiles.Bind::isReadOnly);
        if (view.tree().findDirectory(above).isEmpty()) {
            failStart(
                    what + " " + path + " cannot be created, as " + above + " is no directory",
                    "remove " + above + " from the image, or the path from the spec");
            return false;
        }
        readOnly.ifPresent(bind ->
                failStart(what + " " + path + " cannot be created in the read-only mount " + bind.point(), REGENERATE));
        return readOnly.isEmpty();
    }

    private void failStart(String cause, String fix) {
        problems.add(new StartProblem(Code.CONTAINER_WILL_NOT_START, "the container will not start: " + cause, fix));
    }
}
