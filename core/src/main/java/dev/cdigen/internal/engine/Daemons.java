package dev.cdigen.internal.engine;

import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.VisibleHost;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The engines and kubelets that run on a host, read from its {@code /proc} as proc(5) describes it.
 *
 * @param all in the order of their process IDs
 */
public record Daemons(List<Daemon> all) {
    static final Daemons NONE = new Daemons(List.of());

    private static final HostPath PROC = HostPath.of("/proc");

    /** k3s renames itself by its role, and Nix runs a program as {@code .NAME-wrapped}, cut to 15 characters. */
    private static final Pattern NAME = Pattern.compile(
            "\\.?(containerd|cri-dockerd|crio|dockerd|k3s|kubelet|kubelite|rke2)(?:-server|-agent|-wr\\w*)?");

    private static final Pattern UNIT = Pattern.compile("(?m)^\\d+:(?:name=systemd)?:.*/([^/\\n]+)\\.service$");

    /** Finds those of this host. One in a container, such as a kind node, belongs to another. */
    static Daemons on(VisibleHost host) throws IOException {
        List<Daemon> found = new ArrayList<>();
        for (String pid : host.isSnapshot() ? List.<String>of() : host.peekList(PROC)) {
            Matcher name = NAME.matcher(pid.matches("\\d{1,9}") ? name(pid, host) : "");
            if (name.matches()) {
                read(pid, name.group(1), host).ifPresent(found::add);
            }
        }
        found.sort(Comparator.comparingLong(Daemon::pid));
        return new Daemons(List.copyOf(found));
    }

    /** Returns those of a program that {@code owner} runs, or root if there is none. Anyone can name a process. */
    List<Daemon> of(String program, Optional<User> owner) {
        return all.stream()
                .filter(daemon -> daemon.name().equals(program) && daemon.isRunBy(owner))
                .toList();
    }

    /** Returns root's first process of a program. */
    Optional<Daemon> first(String program) {
        return of(program, Optional.empty()).stream().findFirst();
    }

    private static Optional<Daemon> read(String pid, String name, VisibleHost host) throws IOException {
        HostPath process = PROC.append(pid);
        String status = host.peekText(process.append("status"));
        List<String> uids = field("Uid", status);
        List<String> command = strings(host.peekText(process.append("cmdline")));
        // A process that has ended, or is a zombie, has no command.
        if (uids.isEmpty() || command.isEmpty() || isOneOffCommand(command)) {
            return Optional.empty();
        }
        long uid = Long.parseLong(uids.get(0));
        if (isInContainer(process, uid, host)) {
            return Optional.empty();
        }
        Map<String, String> environment = new HashMap<>();
        for (String variable : strings(host.peekText(process.append("environ")))) {
            String[] parts = variable.split("=", 2);
            environment.putIfAbsent(parts[0], parts.length > 1 ? parts[1] : "");
        }
        Matcher unit = UNIT.matcher(host.peekText(process.append("cgroup")));
        List<String> parent = field("PPid", status);
        HostPath directory = target(process.append("cwd"), host).orElse(HostPath.ROOT);
        return Optional.of(new Daemon(
                Long.parseLong(pid),
                name,
                uid,
                parent.isEmpty() ? "" : name(parent.get(0), host),
                target(process.append("exe"), host),
                unit.find() ? Optional.of(unit.group(1)) : Optional.empty(),
                new Launch(name + " (process " + pid + ")", command, environment, directory)));
    }

    /** Returns whether the program only does a short job, as in {@code containerd config dump} or {@code k3s kubectl}. */
    private static boolean isOneOffCommand(List<String> command) {
        return command.stream()
                .anyMatch(word -> word.matches("--version|--validate|config|oci-hook|publish|kubectl|crictl|ctr"));
    }

    /**
     * A process belongs to this host if it has the host's process IDs and the host's {@code /run}, where the sockets are.
     * That holds in a snap and in a unit's sandbox too. A rootless engine has a {@code /run} of its own.
     */
    private static boolean isInContainer(HostPath process, long uid, VisibleHost host) throws IOException {
        HostPath ours = PROC.append(host.machine().isLocal() ? "self" : "1");
        Optional<String> theirRun = deviceOfRun(process, host);
        Optional<String> ourRun = deviceOfRun(ours, host);
        return pidDepth(process, host) > pidDepth(ours, host)
                || (uid == 0 && theirRun.isPresent() && ourRun.isPresent() && !theirRun.equals(ourRun));
    }

    private static int pidDepth(HostPath process, VisibleHost host) throws IOException {
        return Math.max(
                1, field("NSpid", host.peekText(process.append("status"))).size());
    }

    /** Returns the device of the last mount at {@code /run}, or else at the root. */
    private static Optional<String> deviceOfRun(HostPath process, VisibleHost host) throws IOException {
        Map<String, String> devices = new HashMap<>();
        host.peekText(process.append("mountinfo"))
                .lines()
                .map(line -> line.split(" ", 6))
                .filter(fields -> fields.length == 6)
                .forEach(fields -> devices.put(fields[4], fields[2]));
        return Optional.ofNullable(devices.getOrDefault("/run", devices.get("/")));
    }

    private static String name(String pid, VisibleHost host) throws IOException {
        return host.peekText(PROC.append(pid + "/comm")).strip();
    }

    private static List<String> field(String name, String status) {
        Matcher line = Pattern.compile("(?m)^" + name + ":\\h*(\\d{1,10}(?:\\h+\\d{1,10})*)\\h*$")
                .matcher(status);
        return line.find() ? List.of(line.group(1).split("\\h+", -1)) : List.of();
    }

    /** An empty string stays, as it may be a flag's value. Those at the end are the padding of a renamed process. */
    private static List<String> strings(String endedByNuls) {
        return endedByNuls.isEmpty()
                ? List.of()
                : Pattern.compile("\0").splitAsStream(endedByNuls).toList();
    }

    /** Reads a link of a process. The program of one that was upgraded since it started is marked as deleted. */
    private static Optional<HostPath> target(HostPath link, VisibleHost host) throws IOException {
        return host.peekEntry(link)
                .map(entry -> entry.target().replaceFirst(" \\(deleted\\)$", ""))
                .filter(target -> target.startsWith("/"))
                .map(HostPath::of);
    }
}
