package dev.cdigen.internal.plugin;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.internal.gpu.GpuResource;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;

/** The directory of sockets where a kubelet and its device plugins meet. */
final class PluginDirectory {
    /**
     * The sockets of GPU plugins. The kubelet does not say who holds a resource, but NVIDIA/k8s-device-plugin 0.20.0 and
     * its forks name their sockets after it.
     */
    private static final String GPU_PLUGINS = "{nvidia,cdigen}*.sock";

    private final Transport transport;
    private final Path directory;
    private final Path kubelet;

    /** No other process has it, so that two of them see each other. */
    private final String ownPrefix =
            "cdigen-%08x-".formatted(ThreadLocalRandom.current().nextInt());

    private final Map<String, Integer> socketNumbers = new HashMap<>();

    PluginDirectory(Transport transport, Path root) {
        this.transport = transport;
        this.directory = root.resolve(GpuResource.PLUGIN_DIRECTORY.substring(1));
        this.kubelet = directory.resolve(GpuResource.KUBELET_SOCKET);
    }

    /** Returns this process's socket for a resource. The name is short, as a socket's path has at most 107 bytes. */
    Path socketOf(String resource) {
        return directory.resolve(
                ownPrefix + socketNumbers.computeIfAbsent(resource, unused -> socketNumbers.size()) + ".sock");
    }

    /** Returns the socket of another running plugin that hands out NVIDIA's GPUs. */
    Optional<Path> conflictingPlugin() throws IOException {
        if (!Files.isDirectory(directory)) {
            return Optional.empty();
        }
        try (DirectoryStream<Path> sockets = Files.newDirectoryStream(directory, GPU_PLUGINS)) {
            for (Path socket : sockets) {
                if (!isOwn(socket) && isListening(socket)) {
                    return Optional.of(socket);
                }
            }
        }
        return Optional.empty();
    }

    void requireKubelet() {
        if (!isListening(kubelet)) {
            throw waiting("no kubelet answers here", "start it, or run as root");
        }
    }

    /** Removes the sockets that killed processes of ours left. No {@link #conflictingPlugin} may be running. */
    void deleteStaleSockets() throws IOException {
        try (DirectoryStream<Path> sockets = Files.newDirectoryStream(directory, "cdigen-*.sock")) {
            for (Path socket : sockets) {
                if (!isOwn(socket)) {
                    transport.deleteStale(socket);
                }
            }
        }
    }

    /** The kubelet calls {@link #socketOf} back before it answers. */
    void register(String resource) {
        try {
            transport.register(kubelet, socketOf(resource), resource);
        } catch (IOException e) {
            throw waiting("the kubelet did not take the registration: " + e.getMessage(), "look in its log");
        }
    }

    private boolean isOwn(Path socket) {
        return String.valueOf(socket.getFileName()).startsWith(ownPrefix);
    }

    private CdiException waiting(String message, String fix) {
        return Code.PLUGIN_WAITING.refusal(kubelet, message, fix);
    }

    private boolean isListening(Path socket) {
        try {
            transport.probe(socket);
            return true;
        } catch (IOException e) {
            return false;
        }
    }
}
