package dev.cdigen.cli.plugin;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;

/** The directory of sockets where a kubelet and its device plugins meet. */
final class PluginDirectory {
    /** The kubelet does not say who holds a resource, but NVIDIA's plugin and its forks name their sockets for it. */
    private static final String GPU_PLUGINS = "{nvidia,cdigen}*.sock";

    private final Path directory;
    private final Path kubelet;
    private final Path own;

    PluginDirectory(Path directory) {
        this.directory = directory;
        this.kubelet = directory.resolve("kubelet.sock");
        this.own = directory.resolve(
                "cdigen-" + Integer.toHexString(ThreadLocalRandom.current().nextInt()) + ".sock");
    }

    /** Returns the socket of this process. No other has its name, so that two of them see each other. */
    Path ownSocket() {
        return own;
    }

    /** Returns the socket of another running plugin that hands out NVIDIA's GPUs. */
    Optional<Path> rival() throws IOException {
        if (!Files.isDirectory(directory)) {
            return Optional.empty();
        }
        try (DirectoryStream<Path> sockets = Files.newDirectoryStream(directory, GPU_PLUGINS)) {
            for (Path socket : sockets) {
                if (!socket.equals(own) && isListening(socket)) {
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

    /** Removes the sockets that killed processes of ours left. No {@link #rival} may be running. */
    void sweep() throws IOException {
        try (DirectoryStream<Path> sockets = Files.newDirectoryStream(directory, "cdigen-*.sock")) {
            for (Path socket : sockets) {
                Files.deleteIfExists(socket);
            }
        }
    }

    /** The kubelet calls {@link #ownSocket} back before it answers. */
    void register() {
        try {
            UnixGrpc.call(kubelet, Protocol.REGISTER, Protocol.registration(String.valueOf(own.getFileName())));
        } catch (IOException e) {
            throw waiting("the kubelet did not take the registration: " + e.getMessage(), "look in its log");
        }
    }

    private CdiException waiting(String message, String fix) {
        return Code.PLUGIN_WAITING.refusal(kubelet, message, fix);
    }

    private static boolean isListening(Path socket) {
        try {
            UnixGrpc.probe(socket);
            return true;
        } catch (IOException e) {
            return false;
        }
    }
}
