package dev.cdigen.internal.plugin;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.internal.edit.HostFiles;
import dev.cdigen.internal.engine.Kubelet;
import dev.cdigen.internal.gpu.GpuResource;
import dev.cdigen.internal.host.DirectoryMachine;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.kubelet.GpuOffer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Asks the node's container engine what it is and how it is set, once for each time that it starts. */
final class CriEngine {
    private final Transport transport;
    private final Machine machine;
    private final Optional<HostPath> named;
    private @Nullable Path socket;
    private Map<String, Object> seenKubelet = Map.of();
    private Map<String, Object> askedSocket = Map.of();
    private GpuOffer.@Nullable Engine answer;

    /** {@code socket} is a path below {@code root}, or a {@code unix://} URL as in the kubelet's own setting. */
    CriEngine(Transport transport, Path root, Optional<String> socket) {
        this.transport = transport;
        this.machine = DirectoryMachine.under(root);
        this.named = socket.map(Kubelet::socketAt);
    }

    /**
     * While the engine restarts, its last answer stands: no pod can start then, and withdrawing the GPUs gains nothing.
     *
     * @throws CdiException if it has never answered
     */
    GpuOffer.Engine describe() throws IOException {
        Path socket = currentSocket();
        try {
            Map<String, Object> identity = identityOf(socket);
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

    /** Looks for the kubelet's socket until that answers, and again whenever the kubelet has started. */
    private Path currentSocket() throws IOException {
        VisibleHost host = new VisibleHost(machine);
        HostFiles files = new HostFiles(host.tree());
        Map<String, Object> kubelet = kubeletIdentity(files);
        if (socket == null || answer == null || !kubelet.equals(seenKubelet)) {
            Optional<HostPath> used =
                    named.isPresent() ? named : Kubelet.on(host).flatMap(Kubelet::socket);
            Path found = files.local(used.isPresent() ? used.get() : Kubelet.usualSocket(host));
            answer = found.equals(socket) ? answer : null;
            socket = found;
            seenKubelet = kubelet;
        }
        return socket;
    }

    private static Map<String, Object> identityOf(Path socket) throws IOException {
        return Files.readAttributes(socket, "fileKey,lastModifiedTime");
    }

    private static Map<String, Object> kubeletIdentity(HostFiles files) {
        try {
            return identityOf(
                    files.local(HostPath.of(GpuResource.PLUGIN_DIRECTORY).append(GpuResource.KUBELET_SOCKET)));
        } catch (IOException notRunning) {
            return Map.of();
        }
    }
}
