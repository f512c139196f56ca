package dev.cdigen.internal.installer;

import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.runtime.RuntimeProgram;
import dev.cdigen.internal.text.Json;
import dev.cdigen.internal.text.Node;
import dev.cdigen.internal.text.SyntaxException;
import dev.cdigen.internal.toolkit.NvidiaRuntime;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A container that runs now, as its bundle shows it. Only root can see those of the system's engines.
 *
 * @param runtime the program that containerd started it with, or CRI-O's name for that; empty if it is not known
 * @param config its OCI config, with whatever a runtime has added
 */
record RunningContainer(String id, String runtime, Node config) {
    /** containerd's shim notes its runtime there ({@code cmd/containerd-shim-runc-v2/runc/container.go} in 2.3.4). */
    private static final List<String> CONTAINERD_STATES =
            List.of("/run/containerd", "/run/k3s/containerd", "/run/docker/containerd/daemon");

    /** CRI-O keeps a bundle here, and podman only the PID. */
    private static final HostPath PID_FILES = HostPath.of("/run/containers/storage/*-containers/*/userdata/pidfile");

    private static final Pattern GPU_NODE = Pattern.compile("/dev/(nvidia\\d+|dxg|nvmap|nvhost-.*|nvgpu/.*)");

    /** The kubelet's termination log, which names a pod's container under every engine. */
    private static final Pattern POD_MOUNT = Pattern.compile(".*/pods/([^/]+)/containers/([^/]+)/[^/]+");

    /** A container as the kubelet knows it. */
    record PodContainer(String podUid, String name) {}

    /** Returns those that have anything to do with NVIDIA's names. */
    static List<RunningContainer> all(VisibleHost host) throws IOException {
        List<RunningContainer> found = new ArrayList<>();
        for (String state : CONTAINERD_STATES) {
            for (HostPath bundle : host.peekGlob(HostPath.of(state + "/io.containerd.runtime.v2.task/*/*"))) {
                read(bundle.name(), host.peekText(bundle.append("runtime")).strip(), bundle, host)
                        .ifPresent(found::add);
            }
        }
        for (HostPath pidFile : host.peekGlob(PID_FILES)) {
            String pid = host.peekText(pidFile).strip();
            HostPath bundle = pidFile.parent();
            HostPath podmans = HostPath.of("/var/lib").append(bundle.below(HostPath.of("/run")));
            if (pid.matches("\\d+") && host.mayHave(HostPath.of("/proc/" + pid))) {
                HostPath withConfig = host.mayHave(bundle.append("config.json")) ? bundle : podmans;
                read(bundle.parent().name(), "", withConfig, host).ifPresent(found::add);
            }
        }
        return found;
    }

    private static Optional<RunningContainer> read(String id, String runtime, HostPath bundle, VisibleHost host)
            throws IOException {
        String text = host.peekText(bundle.append("config.json"));
        if (!(runtime + text).toLowerCase(Locale.ROOT).contains("nvidia")) {
            return Optional.empty();
        }
        try {
            Node config = Json.parse(text);
            String handler = string(config, "annotations", "io.kubernetes.cri-o.RuntimeHandler");
            return Optional.of(new RunningContainer(id, runtime.isEmpty() ? handler : runtime, config));
        } catch (SyntaxException beingWritten) {
            return Optional.empty();
        }
    }

    /** Returns whether it was started through NVIDIA's runtime, or ours under that name. */
    boolean usesNvidiasName() {
        return NvidiaRuntime.isProgram(runtime) || runtime.startsWith("nvidia");
    }

    /** Returns whether NVIDIA's hook gave it a GPU, of which neither the engine nor systemd knows. */
    boolean dependsOnLegacyHook() {
        List<String> words = Stream.of("prestart", "createRuntime")
                .flatMap(stage -> items(config, "hooks", stage).stream())
                .flatMap(hook -> Stream.concat(hook.member("path").stream(), items(hook, "args").stream()))
                .flatMap(word -> word.string().stream())
                .map(word -> word.substring(word.lastIndexOf('/') + 1))
                .toList();
        return words.contains(RuntimeProgram.CLI)
                || (asksByVariable() && words.stream().anyMatch(ProgramFiles.HOOKS::contains));
    }

    /** Returns whether its variable names a GPU. Once a spec has been applied, it no longer does. */
    boolean asksByVariable() {
        String prefix = "NVIDIA_VISIBLE_DEVICES=";
        return strings(items(config, "process", "env"))
                .filter(entry -> entry.startsWith(prefix))
                .reduce((earlier, later) -> later)
                .filter(entry -> !entry.substring(prefix.length()).matches("|void|none"))
                .isPresent();
    }

    boolean hasGpuNode() {
        return items(config, "linux", "devices").stream()
                .anyMatch(node -> GPU_NODE.matcher(string(node, "path")).matches());
    }

    /** Returns whether the runtime gives it what it names in any case, as a node's agent or for its mounts. */
    boolean isTrusted() {
        boolean ownUsers = items(config, "linux", "namespaces").stream()
                .anyMatch(namespace -> string(namespace, "type").equals("user"));
        boolean isAdmin =
                strings(items(config, "process", "capabilities", "bounding")).anyMatch("CAP_SYS_ADMIN"::equals);
        return (isAdmin && !ownUsers)
                || items(config, "mounts").stream()
                        .anyMatch(mount -> string(mount, "source").matches(".*/kubelet/device-plugins/?")
                                || string(mount, "destination").startsWith("/var/run/nvidia-container-devices/"));
    }

    /** Returns nothing for a pod's sandbox, and for what is no pod's. */
    Optional<PodContainer> pod() {
        return items(config, "mounts").stream()
                .map(mount -> POD_MOUNT.matcher(string(mount, "source")))
                .filter(Matcher::matches)
                .map(source -> new PodContainer(source.group(1), source.group(2)))
                .findFirst();
    }

    /** Returns its pod as {@code NAMESPACE/NAME}, or else the short form of its ID. */
    String name() {
        return Stream.of("io.kubernetes.cri.sandbox-", "io.kubernetes.pod.")
                .map(key -> string(config, "annotations", key + "namespace") + "/"
                        + string(config, "annotations", key + "name"))
                .filter(name -> name.matches("[\\w.-]+/[\\w.-]+"))
                .findFirst()
                .orElse(id.substring(0, Math.min(12, id.length())));
    }

    static String names(List<RunningContainer> containers) {
        return containers.stream().map(RunningContainer::name).distinct().collect(Collectors.joining(", "));
    }

    static List<Node> items(Node node, String... key) {
        return at(node, key).orElse(null) instanceof Node.Sequence list ? list.items() : List.of();
    }

    static String string(Node node, String... key) {
        return at(node, key).flatMap(Node::string).orElse("");
    }

    private static Stream<String> strings(List<Node> items) {
        return items.stream().flatMap(item -> item.string().stream());
    }

    private static Optional<Node> at(Node node, String... key) {
        Optional<Node> found = Optional.of(node);
        for (String name : key) {
            found = found.flatMap(parent -> parent.member(name));
        }
        return found;
    }
}
