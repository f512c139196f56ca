package dev.cdigen.cli.plugin;

import static dev.cdigen.cli.plugin.Message.EMPTY;
import static io.grpc.MethodDescriptor.MethodType.SERVER_STREAMING;
import static io.grpc.MethodDescriptor.MethodType.UNARY;

import io.grpc.CallOptions;
import io.grpc.ManagedChannel;
import io.grpc.Server;
import io.grpc.ServerServiceDefinition;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.ServerCalls;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** A kubelet and a containerd, as far as a device plugin sees them, on sockets under a test's own root. */
public final class FakeNode implements AutoCloseable {
    private static final String SPEC = """
            {"cdiVersion": "0.5.0", "kind": "nvidia.com/gpu", "devices": [%s]}
            """;
    private static final String GPU = """
            {"name": "%d", "containerEdits": {"deviceNodes": [{"path": "/dev/nvidia%<d"}]}}
            """;

    private final Path root;
    private final Path plugins;
    private final Map<Path, Server> servers = new HashMap<>();
    private final List<ManagedChannel> channels = new ArrayList<>();
    private final BlockingQueue<Message> registrations = new LinkedBlockingQueue<>();

    public FakeNode(Path root) throws IOException {
        this.root = root;
        this.plugins = Files.createDirectories(root.resolve("var/lib/kubelet/device-plugins"));
    }

    /** Writes a spec of GPUs called 0, 1 and so on, and a file for the node of each. */
    public FakeNode withGpus(int count) throws IOException {
        List<String> gpus = new ArrayList<>();
        for (int minor = 0; minor < count; minor++) {
            Files.writeString(Files.createDirectories(root.resolve("dev")).resolve("nvidia" + minor), "");
            gpus.add(GPU.formatted(minor));
        }
        Files.writeString(
                Files.createDirectories(root.resolve("etc/cdi")).resolve("nvidia.json"),
                SPEC.formatted(String.join(",", gpus)));
        return this;
    }

    /** Starts containerd, or restarts it. */
    public FakeNode startContainerd(boolean cdi) throws IOException {
        String config = "{\"enableCDI\": " + cdi + ", \"cdiSpecDirs\": [\"/etc/cdi\"]}";
        serve(
                root.resolve("run/containerd/containerd.sock"),
                "runtime.v1.RuntimeService",
                Map.of(
                        "Version", request -> EMPTY.with(2, "containerd").with(3, "v1.7.24"),
                        "Status",
                                request -> EMPTY.with(2, EMPTY.with(1, "config").with(2, config))));
        return this;
    }

    /** Starts the kubelet, or restarts it. Like the real one, it first removes every plugin's socket. */
    public FakeNode startKubelet() throws IOException {
        for (Path socket : sockets()) {
            Files.delete(socket);
        }
        serve(plugins.resolve("kubelet.sock"), "v1beta1.Registration", Map.of("Register", request -> {
            registrations.add(request);
            return EMPTY;
        }));
        return this;
    }

    void startPlugin(String socketName) throws IOException {
        serve(plugins.resolve(socketName), "v1beta1.DevicePlugin", Map.of());
    }

    void stopPlugin(String socketName) {
        stop(plugins.resolve(socketName));
    }

    void stopContainerd() {
        stop(root.resolve("run/containerd/containerd.sock"));
    }

    List<Path> sockets() throws IOException {
        try (Stream<Path> sockets = Files.list(plugins)) {
            return sockets.toList();
        }
    }

    int unansweredRegistrations() {
        return registrations.size();
    }

    /** Waits for the next registration, and connects to the plugin that made it. */
    Registered accept() throws InterruptedException {
        Message request = registrations.poll(1, TimeUnit.MINUTES);
        Path socket = plugins.resolve(request.text(2));
        ManagedChannel channel = UnixGrpc.connect(socket);
        channels.add(channel);
        return new Registered(
                request,
                socket,
                channel,
                ClientCalls.blockingServerStreamingCall(
                        channel,
                        UnixGrpc.method(SERVER_STREAMING, "v1beta1.DevicePlugin/ListAndWatch"),
                        CallOptions.DEFAULT.withDeadlineAfter(1, TimeUnit.MINUTES),
                        EMPTY));
    }

    /** The kubelet's view of one plugin. */
    record Registered(Message request, Path socket, ManagedChannel channel, Iterator<Message> lists) {
        /** Waits for the next list, and returns each device's ID and health. */
        List<String> nextList() {
            return lists.next().messages(1).stream()
                    .map(device -> device.text(1) + " " + device.text(2))
                    .toList();
        }

        /** Asks for one container with these devices, and returns the answer for it. */
        Message allocate(String... ids) throws IOException {
            Message container = EMPTY;
            for (String id : ids) {
                container = container.with(1, id);
            }
            return UnixGrpc.call(socket, "v1beta1.DevicePlugin/Allocate", EMPTY.with(1, container))
                    .messages(1)
                    .get(0);
        }
    }

    @Override
    public void close() {
        channels.forEach(ManagedChannel::shutdownNow);
        List.copyOf(servers.keySet()).forEach(this::stop);
    }

    private void serve(Path socket, String name, Map<String, UnaryOperator<Message>> methods) throws IOException {
        ServerServiceDefinition.Builder service = ServerServiceDefinition.builder(name);
        methods.forEach((method, answer) -> service.addMethod(
                UnixGrpc.method(UNARY, name + "/" + method), ServerCalls.asyncUnaryCall((request, caller) -> {
                    caller.onNext(answer.apply(request));
                    caller.onCompleted();
                })));
        stop(socket);
        Files.createDirectories(socket.getParent());
        servers.put(socket, UnixGrpc.serve(socket, service.build()));
    }

    private void stop(Path socket) {
        Server server = servers.remove(socket);
        if (server != null) {
            server.shutdownNow();
        }
    }
}
