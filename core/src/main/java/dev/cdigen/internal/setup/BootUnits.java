package dev.cdigen.internal.setup;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Job;
import dev.cdigen.finding.Severity;
import dev.cdigen.internal.edit.DirectoryWrites;
import dev.cdigen.internal.edit.Entries;
import dev.cdigen.internal.edit.HostFiles;
import dev.cdigen.internal.edit.Write;
import dev.cdigen.internal.finding.Advice;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.gpu.MonitorFile;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.VisibleHost;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The systemd units that keep the spec fresh and offer the GPUs to a kubelet, and the drop-in that disables NVIDIA's. */
final class BootUnits {
    static final String SERVICE = "cdigen.service";
    static final String WATCHER = "cdigen.path";
    static final String PLUGIN = "cdigen-device-plugin.service";
    static final String MONITOR = "cdigen-gpu-monitor.service";
    static final String NVIDIA_REFRESH = "nvidia-cdi-refresh.service";

    /** Our units, in the order in which to stop them. */
    static final List<String> ALL = List.of(WATCHER, SERVICE, PLUGIN);

    private static final HostPath UNITS = HostPath.of("/etc/systemd/system");
    private static final HostPath ON_PATH = HostPath.of("/usr/local/bin/cdi");
    private static final HostPath RULES = HostPath.of("/etc/udev/rules.d/90-cdigen.rules");
    private static final HostPath TMPFILES = HostPath.of("/etc/tmpfiles.d/cdigen.conf");
    private static final HostPath GENERATOR = HostPath.of("/etc/systemd/system-generators/cdigen-generator");

    /** The files that setup copies from an archive and need not enable, each with its directory in the archive. */
    private static final SortedMap<HostPath, String> HELPERS = new TreeMap<>(Map.of(
            UNITS.append("cdigen-nodes.service"),
            "systemd",
            UNITS.append("cdigen-poll.service"),
            "systemd",
            UNITS.append(MONITOR),
            "systemd",
            GENERATOR,
            "generator",
            TMPFILES,
            "tmpfiles",
            RULES,
            "udev"));

    private static final HostPath DROP_IN = UNITS.append(NVIDIA_REFRESH + ".d/cdigen.conf");

    /** Disables NVIDIA's unit. Unlike a mask, this moves no packaged file, fails no upgrade, and ends by itself when cdigen is removed. */
    private static final String DROP_IN_TEXT = """
            # Written by cdigen: engines would drop both specs.
            [Unit]
            ConditionPathExists=!%s
            """;

    private final VisibleHost host;
    private final Optional<InstalledProgram> program;
    private final Optional<Finding> obstacle;

    BootUnits(VisibleHost host, Optional<Path> running) throws IOException {
        this.host = host;
        this.program = InstalledProgram.find(host, running);
        this.obstacle = findObstacle();
    }

    /** Returns the link that enables a unit. */
    static HostPath enabler(String unit) {
        return UNITS.append("multi-user.target.wants/" + unit);
    }

    /** Returns every file and link that {@link #install} may make. */
    static List<HostPath> entries() {
        return Stream.concat(
                        Stream.concat(Stream.of(ON_PATH, DROP_IN), HELPERS.keySet().stream()),
                        ALL.stream().flatMap(unit -> Stream.of(UNITS.append(unit), enabler(unit))))
                .toList();
    }

    /** Returns whether the host has the drop-in, which only setup writes. */
    static boolean hasDropIn(Entries entries) throws IOException {
        return entries.files().tree().findFile(DROP_IN).isPresent();
    }

    /**
     * Plans to disable our units and to enable NVIDIA's again, without an undo record. Copies of the units are reported
     * and left, since the operator may have edited them.
     *
     * @param recorded the files that the undo record still covers
     */
    static List<Write> planUnrecordedRemoval(Entries entries, List<HostPath> recorded, Findings findings)
            throws IOException {
        List<Write> writes = new ArrayList<>();
        for (String unit : ALL) {
            if (!recorded.contains(enabler(unit)) && entries.exists(enabler(unit))) {
                writes.add(entries.removal(enabler(unit)));
            }
        }
        if (!recorded.contains(DROP_IN) && hasDropIn(entries)) {
            writes.add(entries.removal(DROP_IN));
        }
        for (HostPath copy : Stream.concat(ALL.stream().map(UNITS::append), HELPERS.keySet().stream())
                .toList()) {
            if (!recorded.contains(copy)
                    && entries.files().tree().findFile(copy).isPresent()) {
                findings.add(Code.EDIT_NOT_UNDONE.at(
                        copy,
                        "this stays, as no record shows that setup wrote it",
                        "delete it if it is not needed" + Advice.delete(copy)));
            }
        }
        return writes;
    }

    /** Plans to remove the node's labels and the GPU monitor's other files. No record has them, as it writes them itself. */
    static List<Write> planMonitorCleanup(Entries entries) throws IOException {
        List<Write> writes = new ArrayList<>();
        if (entries.exists(MonitorFile.LABELS)) {
            writes.add(entries.removal(MonitorFile.LABELS));
        }
        if (entries.exists(MonitorFile.DIRECTORY)) {
            Path directory = entries.files().localEntry(MonitorFile.DIRECTORY);
            writes.add(DirectoryWrites.removal(directory, MonitorFile.DIRECTORY.toString(), () -> false));
        }
        return writes;
    }

    boolean canRun() {
        return obstacle.isEmpty();
    }

    /**
     * Installs and enables the units, and returns those that are to be running.
     *
     * @param spec the file whose presence disables NVIDIA's unit, on a host where ours cannot run
     */
    List<String> install(OwnFiles files, HostPath spec, boolean plugin, Findings findings) throws IOException {
        if (hasSystemd()) {
            files.putUnlessMasked(DROP_IN, DROP_IN_TEXT.formatted(canRun() ? enabler(SERVICE) : spec), findings);
        }
        if (obstacle.isPresent()) {
            // Without its unit there is no device plugin, and pods would get nothing.
            findings.add(plugin ? Findings.withSeverity(Severity.ERROR, obstacle.get()) : obstacle.get());
            return List.of();
        }
        InstalledProgram cdi = program.orElseThrow();
        if (!cdi.isOnPath()) {
            files.link(ON_PATH, cdi.launcher());
        }
        if (!cdi.isPackaged()) {
            copyHelpers(cdi.units().parent(), files, findings);
        }
        if (plugin) {
            files().requireWritable(UNITS.append(PLUGIN));
        }
        List<String> running = plugin ? List.of(PLUGIN, WATCHER) : List.of(WATCHER);
        for (String unit : Stream.concat(Stream.of(SERVICE), running.stream()).toList()) {
            if (!cdi.isPackaged()) {
                files.put(UNITS.append(unit), host.peekText(cdi.units().append(unit)));
            }
            files().requireWritable(enabler(unit));
            files.link(enabler(unit), (cdi.isPackaged() ? cdi.units() : UNITS).append(unit));
        }
        findOverride().ifPresent(findings::add);
        return running;
    }

    private void copyHelpers(HostPath archive, OwnFiles files, Findings findings) throws IOException {
        for (Map.Entry<HostPath, String> helper : HELPERS.entrySet()) {
            HostPath copy = helper.getKey();
            String text = host.peekText(archive.append(helper.getValue()).append(copy.name()));
            if (copy.equals(GENERATOR)) {
                files.putProgramUnlessMasked(copy, text, findings);
            } else {
                files.putUnlessMasked(copy, text, findings);
            }
        }
    }

    private Optional<Finding> findObstacle() throws IOException {
        if (!hasSystemd()) {
            return obstacle(
                    "systemd",
                    "it does not run on this host",
                    "run this at each boot" + Advice.asRoot(Job.REFRESH.mention()));
        }
        for (String unit : List.of(SERVICE, WATCHER)) {
            if (files().masked(UNITS.append(unit)).isPresent()
                    || files().masked(enabler(unit)).isPresent()) {
                return obstacle(
                        unit,
                        "it is masked",
                        "unmask it, and set up again" + Advice.asRoot("systemctl unmask " + unit)
                                + Advice.asRoot(Job.SETUP.mention()));
            }
        }
        if (program.isEmpty()) {
            return obstacle(SERVICE, "cdigen is not installed on the host", "install its package or its archive");
        }
        InstalledProgram cdi = program.get();
        return cdi.findUnsafeDirectory(host)
                .flatMap(directory -> obstacle(
                        cdi.launcher(),
                        "users other than root can change " + directory,
                        "unpack the archive in /opt as root, and run " + Job.SETUP.mention() + " from there"));
    }

    private HostFiles files() {
        return new HostFiles(host.tree());
    }

    private static Optional<Finding> obstacle(Object place, String reason, String fix) {
        return Optional.of(Code.NOT_SET_UP_FOR_BOOT.at(place, reason + ", so nothing refreshes the spec at boot", fix));
    }

    private Optional<Finding> findOverride() throws IOException {
        HostPath directory = UNITS.append(SERVICE + ".d");
        for (String name : host.peekList(directory)) {
            if (name.endsWith(".conf")
                    && host.peekText(directory.append(name)).lines().anyMatch("ExecStart="::equals)) {
                return Optional.of(Code.NOT_SET_UP_FOR_BOOT.at(
                        directory.append(name),
                        "this replaces the unit's command, so the remembered options are not used at boot",
                        "delete it" + Advice.delete(directory.append(name))));
            }
        }
        return Optional.empty();
    }

    /** Returns whether systemd runs the host. Its directories alone prove nothing, as they are there under WSL too. */
    private boolean hasSystemd() throws IOException {
        return host.machine().isLocal()
                ? Systemd.of(host).isPresent()
                : host.peek(UNITS).isPresent();
    }
}
