package dev.cdigen.internal.engine;

import dev.cdigen.engine.Setting;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.engine.EngineConfig.OciRuntime;
import dev.cdigen.internal.host.FileStatus;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Resolved;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.text.ReleaseNumber;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/**
 * Finds a runc whose containers lose their GPU at {@code systemctl daemon-reload}. Releases 1.1.3 to 1.1.6 tell systemd
 * only of nodes that have a link in {@code /dev/char} (opencontainers/runc, issue 3708).
 */
public final class RuncDeviceRules {
    private static final String RUNC = "runc";

    private RuncDeviceRules() {}

    /** {@code nodes} are the host's device nodes that the engine gives to containers. */
    public static Optional<Finding> check(Installation installation, EngineConfig config, List<HostPath> nodes)
            throws IOException {
        VisibleHost host = installation.host();
        Optional<OciRuntime> runtime = config.findDefault();
        if (runtime.isEmpty() || installation.user().isPresent() || !usesSystemd(installation, runtime.get())) {
            return Optional.empty();
        }
        Optional<HostPath> runc = config.path()
                .find(runtime.get().isNvidias() ? RUNC : runtime.get().program().value(), host)
                .filter(program -> program.name().equals(RUNC));
        Optional<HostPath> unlinked = Lists.first(nodes, node -> lacksLink(node, host));
        if (runc.isEmpty() || unlinked.isEmpty()) {
            return Optional.empty();
        }
        Optional<ReleaseNumber> release = InstalledRelease.of(runc.get(), List.of(RUNC), host);
        return release.filter(number -> number.isBetween("1.1.3", "1.1.7"))
                .map(number -> Code.RUNC_LOSES_DEVICES.at(
                        runc.get(),
                        "under runc " + number + ", running containers lose their GPU at `systemctl daemon-reload`, as "
                                + unlinked.get() + " has no link in /dev/char",
                        "upgrade runc to 1.1.7 or later, or use crun"));
    }

    /** podman and CRI-O use systemd's cgroups by default, and Docker does on cgroup v2. */
    private static boolean usesSystemd(Installation installation, OciRuntime runtime) throws IOException {
        VisibleHost host = installation.host();
        boolean runsSystemd = host.peek(HostPath.of("/run/systemd/system")).isPresent();
        if (!(installation.engine() instanceof Docker)) {
            return runtime.systemdCgroup().map(Setting::value).orElse(runsSystemd);
        }
        List<String> options = Lists.concat(
                installation.launch().values("exec-opt"),
                new DaemonJson(installation, installation.layout().config()).texts("exec-opts"));
        return Lists.first(options, option -> option.startsWith("native.cgroupdriver"))
                .map(option -> option.endsWith("systemd"))
                .orElse(runsSystemd
                        && host.peek(HostPath.of("/sys/fs/cgroup/cgroup.controllers"))
                                .isPresent());
    }

    private static boolean lacksLink(HostPath node, VisibleHost host) throws IOException {
        Optional<FileStatus> device = host.peek(node).map(Resolved::status).filter(FileStatus::isDevice);
        return device.isPresent()
                && !host.mayHave(HostPath.of(
                        "/dev/char/" + device.get().major() + ":" + device.get().minor()));
    }
}
