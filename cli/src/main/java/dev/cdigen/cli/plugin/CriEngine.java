package dev.cdigen.cli.plugin;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.kubelet.GpuOffer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Asks the node's container engine what it is and how it is set, once for each time that it starts. */
final class CriEngine {
    private static final String SERVICE = "runtime.v1.RuntimeService";

    private final List<Path> sockets;
    private Map<String, Object> askedSocket = Map.of();
    private GpuOffer.@Nullable Engine answer;

    /** The first of {@code sockets} that exists is the engine's. */
    CriEngine(List<Path> sockets) {
        this.sockets = sockets;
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
                answer = ask(socket);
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

    private static GpuOffer.Engine ask(Path socket) throws IOException {
        UnixGrpc.probe(socket);
        Message version = UnixGrpc.call(socket, SERVICE + "/Version", Message.EMPTY);
        Message verbose = Message.EMPTY.with(1, 1);
        String config = UnixGrpc.call(socket, SERVICE + "/Status", verbose).messages(2).stream()
                .filter(entry -> entry.text(1).equals("config"))
                .map(entry -> entry.text(2))
                .findFirst()
                .orElse("");
        return new GpuOffer.Engine(version.text(2), version.text(3), config);
    }
}
