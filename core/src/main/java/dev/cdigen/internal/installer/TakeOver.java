package dev.cdigen.internal.installer;

import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.discover.TegraLists;
import dev.cdigen.internal.edit.Entries;
import dev.cdigen.internal.edit.Write;
import dev.cdigen.internal.engine.Installation;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.runtime.RuntimeProgram;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Sets NVIDIA's files aside, and gives them back. Each keeps a second name beside its own, by a hard link, so that its
 * path is never empty and a package manager can be pointed at the backup.
 */
final class TakeOver {
    /** The programs that specs run as hooks. They stay as they are, but a stored container may need them to. */
    private static final List<String> SPEC_HOOKS = List.of(RuntimeProgram.CDI_HOOK, "nvidia-ctk");

    static final List<HostPath> HOOK_DIRECTORIES =
            List.of(HostPath.of("/usr/share/containers/oci/hooks.d"), HostPath.of("/etc/containers/oci/hooks.d"));

    /** The package nvidia-docker2 owns this file, so purging it would take the runtime's name from Docker's containers. */
    private static final HostPath DOCKER_CONFIG = HostPath.of("/etc/docker/daemon.json");

    private static final HostPath NVIDIA_DOCKER_FILES = HostPath.of("/var/lib/dpkg/info/nvidia-docker2.list");

    /** Where NVIDIA's packages install. What was set aside elsewhere is the operator's own. */
    private static final List<HostPath> PACKAGED = List.of(HostPath.of("/usr/bin"), HOOK_DIRECTORIES.get(0));

    private final VisibleHost host;
    private final Entries entries;
    private final ProgramFiles programs;
    private final Diversions diversions;
    private final List<HostPath> hookDirectories = new ArrayList<>(HOOK_DIRECTORIES);

    TakeOver(VisibleHost host, List<Installation> engines, ProgramFiles programs) throws IOException {
        this.host = host;
        this.entries = new Entries(host.tree());
        this.programs = programs;
        this.diversions = new Diversions(host);
        for (Installation engine : engines) {
            engine.readable()
                    .ifPresent(config ->
                            hookDirectories.addAll(Lists.map(config.hookDirectories(), HostPath.ROOT::resolve)));
        }
    }

    /** Returns the files in {@code hooks.d} that run NVIDIA's hook. With the marker, they would stop CUDA images. */
    List<HostPath> hookFiles() throws IOException {
        return Lists.filter(
                inHookDirectories("*.json"),
                file -> ProgramFiles.HOOKS.stream().anyMatch(host.peekText(file)::contains));
    }

    /** Plans all that comes before the {@code replaced} programs are: the backups, and then the diversions. */
    List<Write> planBackups(List<HostPath> replaced) throws IOException {
        List<Write> writes = new ArrayList<>();
        Set<HostPath> diverted = diversions.paths();
        List<HostPath> hookFiles = hookFiles();
        for (HostPath path : Lists.concat(replaced, hookFiles)) {
            if (!diversions.isDiverted(path) || !programs.hasBackup(path)) {
                writes.add(entries.secondName(path, ProgramFiles.backupOf(path)));
            }
            diverted.add(path);
        }
        for (HostPath path : programs.foreign(SPEC_HOOKS)) {
            if (StoredContainers.mayRun(path, host) && diverted.add(path)) {
                writes.add(entries.secondName(path, ProgramFiles.backupOf(path)));
            }
        }
        if (host.peekText(NVIDIA_DOCKER_FILES).lines().anyMatch(DOCKER_CONFIG.toString()::equals)) {
            diverted.add(DOCKER_CONFIG);
        }
        writes.addAll(diversions.plan(diverted));
        writes.addAll(planListCopies());
        writes.addAll(Lists.map(hookFiles, entries::removal));
        return writes;
    }

    /** Plans to give every file back. NVIDIA's runtime runs its hook, and that its CLI, so the last comes first. */
    List<Write> planRestore() throws IOException {
        Set<HostPath> paths = new LinkedHashSet<>();
        for (List<String> names :
                List.of(List.of(RuntimeProgram.CLI), ProgramFiles.HOOKS, ProgramFiles.RUNTIMES, SPEC_HOOKS)) {
            paths.addAll(programs.places(names));
        }
        for (HostPath backup :
                inHookDirectories(ProgramFiles.backupOf(HostPath.of("/*.json")).name())) {
            paths.add(HostPath.of(backup.toString().replaceFirst("\\.[^.]*$", "")));
        }
        paths.addAll(diversions.paths());
        List<Write> writes = new ArrayList<>();
        List<Write> last = new ArrayList<>();
        for (HostPath path : paths) {
            boolean isTaken = !programs.exists(path) || RuntimeProgram.isAt(path, host);
            if (programs.hasBackup(path)) {
                // Any other file at the path has been installed since, and is newer than the backup.
                // Docker's config was never replaced, and its backup is only the package's default.
                if (isTaken || (diversions.isDiverted(path) && !path.equals(DOCKER_CONFIG))) {
                    writes.add(entries.secondName(ProgramFiles.backupOf(path), path));
                }
                last.add(entries.removal(ProgramFiles.backupOf(path)));
            } else if (diversions.isDiverted(path) && SPEC_HOOKS.contains(path.name())) {
                writes.add(entries.removal(path)); // Its package has been removed.
            }
        }
        writes.addAll(diversions.plan(List.of()));
        // Once the lists themselves have gone, the copies are the only ones.
        if (!lists(HostPath.of(TegraLists.DIRECTORY)).isEmpty()) {
            last.addAll(Lists.map(lists(TegraLists.COPIES), entries::removal));
        }
        return Lists.concat(writes, last);
    }

    /** Plans to delete what is left of NVIDIA's packages, and to let them replace our programs if they come back. */
    List<Write> planForget() throws IOException {
        Set<HostPath> diverted = diversions.paths();
        List<Write> writes = new ArrayList<>(diversions.plan(Lists.filter(diverted, path -> !isPackaged(path))));
        List<HostPath> hooks = Lists.filter(programs.foreign(SPEC_HOOKS), path -> !StoredContainers.mayRun(path, host));
        List<HostPath> backups = Lists.map(diverted, ProgramFiles::backupOf);
        writes.addAll(Lists.map(Lists.filter(Lists.concat(hooks, backups), TakeOver::isPackaged), entries::removal));
        return writes;
    }

    private static boolean isPackaged(HostPath path) {
        return PACKAGED.contains(path.parent());
    }

    /** A Jetson's lists are in the toolkit's directory, and a diversion would keep them from the driver's upgrades. */
    private List<Write> planListCopies() throws IOException {
        List<HostPath> lists = lists(HostPath.of(TegraLists.DIRECTORY));
        List<HostPath> copies = Lists.map(lists, list -> TegraLists.COPIES.append(list.name()));
        List<Write> writes = new ArrayList<>();
        for (HostPath list : lists) {
            writes.add(entries.text(
                    TegraLists.COPIES.append(list.name()),
                    host.tree().text(list).orElseThrow(),
                    false));
        }
        for (HostPath old : lists.isEmpty() ? lists : lists(TegraLists.COPIES)) {
            if (!copies.contains(old)) {
                writes.add(entries.removal(old));
            }
        }
        return writes;
    }

    private List<HostPath> lists(HostPath directory) throws IOException {
        return Lists.filter(
                Lists.map(TegraLists.STOCK, directory::append),
                list -> host.tree().findFile(list).isPresent());
    }

    private List<HostPath> inHookDirectories(String pattern) throws IOException {
        List<HostPath> files = Lists.flatMap(hookDirectories, directory -> host.peekGlob(directory.append(pattern)));
        return Lists.map(files, programs::entry).stream().distinct().toList();
    }
}
