package dev.cdigen.internal.engine;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Job;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.edit.Change;
import dev.cdigen.internal.finding.Advice;
import dev.cdigen.internal.host.FileStatus;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Resolved;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.text.SyntaxException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Asks a running daemon for its settings, and compares them with its files. */
public final class RunningEngine {
    private final Installation installation;
    private final Daemon daemon;
    private final VisibleHost host;

    private RunningEngine(Installation installation, Daemon daemon) {
        this.installation = installation;
        this.daemon = daemon;
        this.host = installation.host();
    }

    /** Returns a restart that is pending, or why that cannot be told. {@code files} is the config on disk. */
    public static Optional<Finding> check(Installation installation, EngineConfig files) throws IOException {
        // A host under a root may be a copy, so that it has no process says nothing.
        if (installation.daemon().isEmpty()) {
            return installation.host().machine().isLocal()
                            && !installation.layout().services().isEmpty()
                    ? Optional.of(Code.CHECK_SKIPPED.at(
                            installation.name(),
                            "no process of it was seen, so only its files were read",
                            "start it, and check again as root" + Advice.asRoot(Job.DOCTOR.mention())))
                    : Optional.empty();
        }
        RunningEngine running =
                new RunningEngine(installation, installation.daemon().get());
        return files.criEnabled().filter(cri -> !cri.value()).isPresent()
                ? running.skipped("its CRI is disabled", "none is needed, unless a kubelet is to use it")
                : running.compare(files);
    }

    /** Returns whether the daemon was asked, and has not loaded its files. */
    public static boolean awaitsRestart(Installation installation) throws IOException {
        return installation.daemon().isPresent()
                && check(installation, installation.read())
                        .filter(Code.RESTART_PENDING::matches)
                        .isPresent();
    }

    private Optional<Finding> compare(EngineConfig files) throws IOException {
        HostPath loaded = installation.withOwnConfig().layout().config();
        if (host.leadingTo(loaded, List.of(installation.layout().config())).isEmpty()) {
            return skipped("it runs with another config, " + loaded, "name that one, or none");
        }
        Optional<HostPath> socket = installation.socket();
        if (socket.isEmpty()) {
            return skipped("it has no Unix socket", "give it one");
        }
        // The tree follows links within the host's root, so no socket outside it is reached.
        Optional<Path> local = host.peek(socket.get())
                .filter(found -> found.status().type() == FileStatus.Type.SOCKET)
                .map(Resolved::path)
                .flatMap(host.machine()::localPath);
        if (host.isHidden(socket.get())
                || local.filter(path -> !Files.isWritable(path)).isPresent()) {
            return skipped("this user may not use " + socket.get(), "run as root");
        }
        if (local.isEmpty()) {
            return host.machine().isLocal()
                    ? silent(socket.get(), "there is no such socket")
                    : skipped(socket.get() + " is not under the root", "run on the host itself");
        }
        try {
            Optional<LiveSettings> live = installation.engine().ask(installation, local.get());
            return live.isEmpty()
                    ? skipped("only the command can call CRI", "run " + Job.DOCTOR.mention())
                    : pendingRestart(live.get(), files);
        } catch (IOException | SyntaxException e) {
            return silent(socket.get(), String.valueOf(e.getMessage()));
        }
    }

    private Optional<Finding> pendingRestart(LiveSettings live, EngineConfig files) throws IOException {
        List<String> differences = new ArrayList<>(live.differencesFrom(files, host));
        boolean hasOldPath = !daemon.launch().environment().isEmpty()
                && !daemon.launch().path().equals(installation.launch().path());
        if (hasOldPath) {
            differences.add("has an earlier PATH");
        }
        for (HostPath directory : files.absoluteSpecDirectories()) {
            if (!host.peekList(directory).isEmpty() && isHiddenFromRootless(directory)) {
                differences.add("started before " + directory + " was there");
            }
        }
        if (differences.isEmpty()) {
            return Optional.empty();
        }
        Change.Restart restart = new Change.Restart(
                installation.layout().services(), installation.user().isPresent());
        String commands = Lists.join("", restart.commands(hasOldPath), installation::lineToPaste);
        boolean isUnit = installation.user().isPresent() || daemon.unit().equals(Optional.of(installation.service()));
        return Optional.of(Code.RESTART_PENDING.at(
                installation.name(),
                daemon + " still runs with its old settings: it " + String.join(", and ", differences),
                installation.asOwner("restart it") + (isUnit ? commands : "")));
    }

    /** A rootless daemon's /etc and /run hold links to the entries that were there when it started. */
    private boolean isHiddenFromRootless(HostPath directory) throws IOException {
        String entry = directory.toString().replaceFirst("^(?:/var(?=/run/))?(/(?:etc|run)/[^/]+).*", "$1");
        HostPath view = HostPath.of("/proc/" + daemon.pid() + "/root");
        // Only the kernel can follow this link into the daemon's own mounts.
        return installation.user().isPresent()
                && host.machine().isLocal()
                && entry.matches("/(etc|run)/[^/]+")
                && Files.notExists(
                        host.machine().localPath(view.append(entry)).orElseThrow(), LinkOption.NOFOLLOW_LINKS);
    }

    private Optional<Finding> skipped(String reason, String fix) {
        return Optional.of(Code.CHECK_SKIPPED.at(
                installation.name(), daemon + " was not asked for the settings in effect, as " + reason, fix));
    }

    private Optional<Finding> silent(HostPath socket, String reason) {
        return Optional.of(Code.ENGINE_NOT_UNDERSTOOD.at(
                installation.name(),
                daemon + " does not report its settings at " + socket + ": " + reason,
                "read its log, and restart it if it has not loaded its config"));
    }

    /** Returns an error for each further dockerd or CRI-O of root's, since one of each is examined. */
    public static List<Finding> unexamined(List<Installation> engines) {
        List<Finding> findings = new ArrayList<>();
        for (Installation engine : engines) {
            if (engine.user().isEmpty() && !Engines.isContainerd(engine)) {
                engine.daemons().of(engine.engine().facts().program(), Optional.empty()).stream()
                        .filter(other -> !engine.daemon().equals(Optional.of(other)))
                        .forEach(other -> findings.add(Code.ENGINE_NOT_UNDERSTOOD.at(
                                other,
                                "this is a second " + engine.name() + ", and only the first was checked",
                                "stop one of them, or check the first alone with "
                                        + Option.ENGINE.with(engine.name()))));
            }
        }
        return findings;
    }
}
