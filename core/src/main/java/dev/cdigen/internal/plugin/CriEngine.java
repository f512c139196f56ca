package dev.cdigen.internal.plugin;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.kubelet.GpuOffer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Asks the node's container engine what it is and how it is set, once for each time that it starts. */
final class CriEngine {
    /** The first that exists is taken. Plain containerd comes last, since it may be there for Docker alone. */
    private static final List<String> USUAL_SOCKETS = List.of(
            "/run/k3s/containerd/containerd.sock",
            "/run/k0s/containerd.sock",
            "/var/snap/microk8s/common/run/containerd.sock",
            "/run/crio/crio.sock",
            "/run/containerd/containerd.sock");

    private final Transport transport;
    private final List<Path> sockets;
    private Map<String, Object> askedSocket = Map.of();
    private GpuOffer.@Nullable Engine answer;

    /** {@code socket} is a path below {@code root}, or a {@code unix://} URL as in the kubelet's own setting. */
    CriEngine(Transport transport, Path root, Optional<String> socket) {
        this.transport = transport;
        this.sockets = socket.map(List::of).orElse(USUAL_SOCKETS).stream()
                .map(path -> root.resolve(path.replaceFirst("^(unix://)?/+", "")))
                .toList();
    }

    /**
     * While the engine restarts, its last answer stands: no pod can start then, and withdrawing the GPUs gains nothing.
     *
     * @throws CdiException if it has never answered
     */
    GpuOffer.Engine describe() {
        Path socket = sockets.stream().filter(Files::exists).findFirst().orElse(sockets.get(sockets.size() - 1));
        try {
            Map<String, Object> identity = Files.readAttributes(socket, "fileKey,lastModifiedTime");
            if (answer == null || !identity.equals(askedSocket)) {
                transport.probe(socket);
                answer = transport.describeEngine(socket);
                askedSocket = identity;
            }
            return answer;
        } catch (IOException e) {
            if (answer != null) {
                return answer;
            }
            throw Code.PLUGIN_WAITING.refusal(
                    socket,
                    "no container engine answers here" + (Files.exists(socket) ? ": " + e.getMessage() : ""),
                    "start it, run as root, or name the kubelet's engine with --cri-socket");
        }
    }
}
