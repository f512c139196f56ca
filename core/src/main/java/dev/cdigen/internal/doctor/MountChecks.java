package dev.cdigen.internal.doctor;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.internal.discover.DriverFile;
import dev.cdigen.internal.edit.DirectoryEntry;
import dev.cdigen.internal.elf.LibraryNames;
import dev.cdigen.internal.elf.MergeHook;
import dev.cdigen.internal.finding.Advice;
import dev.cdigen.internal.generate.PreparedStore;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Resolved;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.spec.ContainerEdits;
import dev.cdigen.spec.Hook;
import dev.cdigen.spec.Mount;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Checks the files that a spec mounts: that they exist, are current, and can be loaded. */
final class MountChecks {
    /** Each of these services keeps its socket in a directory of its own name, and only while it runs. */
    private static final Pattern SERVICE_SOCKET =
            Pattern.compile(".*/run/(nvidia-fabricmanager|nvidia-persistenced)/socket");

    private MountChecks() {}

    /** Checks that the source of every mount exists. Each cause is one finding, however many mounts it affects. */
    static List<Finding> checkSources(ExaminedSpec spec, Examination examination) throws IOException {
        List<Finding> findings = new ArrayList<>();
        Map<String, Mount> files = new LinkedHashMap<>();
        for (Mount mount : examination.delivered(spec).missingMounts()) {
            Matcher socket = SERVICE_SOCKET.matcher(mount.hostPath());
            if (socket.matches()) {
                findings.add(Code.SERVICE_STOPPED.at(
                        spec.locate(mount),
                        "containers will not start, because " + socket.group(1) + " is not running and the spec mounts"
                                + " its socket",
                        "start it" + Advice.asRoot("systemctl start " + socket.group(1))));
            } else {
                files.putIfAbsent(mount.hostPath(), mount);
            }
        }
        // Start the service first: a spec that is written while it is down lacks its socket.
        String fix = (findings.isEmpty() ? "" : "once the service runs, ") + examination.regenerate(spec);
        findings.addAll(Phrases.stale(spec, files, "containers will not start, as the host lacks ", fix));
        return findings;
    }

    /** Checks that a prepared directory's contents are current: a Jetson upgrade changes no file name. */
    static List<Finding> checkPreparedDriver(ExaminedSpec spec, Examination examination) throws IOException {
        Map<String, List<HostPath>> installed = examination.driver().inventory().stream()
                .flatMap(driver -> driver.files().stream())
                .map(DriverFile::source)
                .filter(source -> source.status().isFile()
                        && LibraryNames.isLibrary(source.path().name()))
                .map(Resolved::path)
                .collect(Collectors.groupingBy(HostPath::name));
        Map<String, Mount> outdated = new LinkedHashMap<>();
        for (DeliveredFiles.Item item : examination.delivered(spec).files()) {
            HostPath kept = item.source().path();
            List<HostPath> originals = installed.get(kept.name());
            if (originals != null
                    && PreparedStore.isPrepared(kept.toString())
                    && !isOneOf(kept, originals, examination.host())) {
                outdated.putIfAbsent(kept.name(), item.mount());
            }
        }
        String fix = examination.regenerate(spec);
        return Stream.concat(
                        Phrases.stale(spec, outdated, "containers get an earlier driver than the host has: ", fix)
                                .stream(),
                        Phrases.stale(
                                spec,
                                lostLibraries(spec, examination),
                                "containers will not start, as the prepared directory has lost ",
                                fix)
                                .stream())
                .toList();
    }

    /** Returns the libraries that the merge hook is to link, and that its directory lacks. */
    private static Map<String, Hook> lostLibraries(ExaminedSpec spec, Examination examination) throws IOException {
        Map<String, Hook> lost = new LinkedHashMap<>();
        for (Hook hook : spec.all(ContainerEdits::hooks)) {
            if (!MergeHook.isCalledBy(hook) || !examination.delivered(spec).hasNoMissingMounts()) {
                continue;
            }
            HostPath directory = HostPath.ROOT.resolve(hook.path()).parent();
            String libraries = hook.args().stream()
                    .dropWhile(word -> !word.equals(MergeHook.LIBRARIES))
                    .skip(1)
                    .findFirst()
                    .orElse("");
            Optional<Resolved> kept = examination.host().find(directory.append(libraries));
            Optional<List<String>> present =
                    kept.isEmpty() ? Optional.empty() : examination.host().list(kept.get());
            hook.args().stream()
                    .filter(word -> word.startsWith(libraries + "/"))
                    .map(word -> HostPath.of(word).name())
                    .filter(name -> present.isPresent() && !present.get().contains(name))
                    .forEach(name -> lost.put(name, hook));
        }
        return lost;
    }

    /** Returns whether a prepared file equals one of the originals, or cannot be read to compare. */
    private static boolean isOneOf(HostPath kept, List<HostPath> originals, VisibleHost host) throws IOException {
        Optional<Path> copy = host.machine().localPath(kept);
        for (HostPath original : originals) {
            Optional<DirectoryEntry> entry = host.machine().localPath(original).map(DirectoryEntry.HardLink::new);
            if (copy.isEmpty()
                    || host.attempt(() -> entry.orElseThrow().isAt(copy.get())).orElse(true)) {
                return true;
            }
        }
        return false;
    }

    /** Checks that the mounted driver libraries are valid ELF files, and not mounted {@code noexec}. */
    static List<Finding> checkLibraries(ExaminedSpec spec, Examination examination) throws IOException {
        DeliveredFiles delivered = examination.delivered(spec);
        List<DeliveredFiles.Item> noexec = delivered.files().stream()
                .filter(item -> LibraryNames.isDriverOwn(item.path().name())
                        && item.elf().isPresent()
                        && isNoexec(item.mount()))
                .toList();
        return Stream.of(
                        unusable(
                                spec,
                                delivered.damaged(),
                                "files that are empty or no libraries",
                                "reinstall the driver on the host"),
                        unusable(spec, noexec, "libraries with noexec", "take that option out"))
                .flatMap(Optional::stream)
                .toList();
    }

    /** Returns whether a mount is {@code noexec}. The later of two contradicting options wins. */
    private static boolean isNoexec(Mount mount) {
        return mount.options().lastIndexOf("noexec") > mount.options().lastIndexOf("exec");
    }

    private static Optional<Finding> unusable(
            ExaminedSpec spec, List<DeliveredFiles.Item> items, String what, String fix) {
        List<HostPath> files =
                items.stream().map(item -> item.source().path()).distinct().toList();
        return items.stream()
                .findFirst()
                .map(first -> Code.LIBRARY_UNUSABLE.at(
                        spec.locate(first.mount()),
                        "programs cannot load the driver, because the spec mounts " + what + ": " + Phrases.some(files),
                        fix));
    }
}
