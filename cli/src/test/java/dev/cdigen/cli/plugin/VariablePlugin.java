package dev.cdigen.cli.plugin;

import static dev.cdigen.cli.plugin.Message.EMPTY;
import static io.grpc.MethodDescriptor.MethodType.SERVER_STREAMING;
import static io.grpc.MethodDescriptor.MethodType.UNARY;

import io.grpc.Server;
import io.grpc.ServerCallHandler;
import io.grpc.ServerServiceDefinition;
import io.grpc.stub.ServerCalls;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Stands in for NVIDIA's device plugin on its defaults, which gives a container nothing but the variable. It offers the
 * UUIDs among its arguments, and runs beside {@code cdi.jar} in a virtual machine.
 */
public final class VariablePlugin {
    private static final Path DIRECTORY = Path.of("/var/lib/kubelet/device-plugins");
    private static final String SOCKET = "nvidia-gpu.sock";

    // From k8s.io/kubelet 0.36.3, pkg/apis/deviceplugin/v1beta1/api.proto.
    private static final int LIST_DEVICES = 1;
    private static final int DEVICE_ID = 1;
    private static final int DEVICE_HEALTH = 2;
    private static final int CONTAINERS = 1;
    private static final int CONTAINER_DEVICE_IDS = 1;
    private static final int CONTAINER_ENVS = 1;

    private VariablePlugin() {}

    public static void main(String[] uuids) throws IOException, InterruptedException {
        List<Message> devices = Stream.of(uuids)
                .map(uuid -> EMPTY.with(DEVICE_ID, uuid).with(DEVICE_HEALTH, "Healthy"))
                .toList();
        Server server = UnixGrpc.serve(
                DIRECTORY.resolve(SOCKET),
                ServerServiceDefinition.builder(Protocol.SERVICE)
                        .addMethod(UnixGrpc.method(UNARY, Protocol.OPTIONS), answering(request -> EMPTY))
                        .addMethod(UnixGrpc.method(UNARY, Protocol.ALLOCATE), answering(VariablePlugin::allocation))
                        .addMethod(
                                UnixGrpc.method(SERVER_STREAMING, Protocol.LIST_AND_WATCH),
                                ServerCalls.asyncServerStreamingCall(
                                        (request, kubelet) -> kubelet.onNext(EMPTY.with(LIST_DEVICES, devices))))
                        .build());
        UnixGrpc.call(
                DIRECTORY.resolve("kubelet.sock"), Protocol.REGISTER, Protocol.registration(SOCKET, "nvidia.com/gpu"));
        server.awaitTermination();
    }

    private static Message allocation(Message request) {
        return EMPTY.with(
                CONTAINERS,
                request.messages(CONTAINERS).stream()
                        .map(container -> String.join(",", container.texts(CONTAINER_DEVICE_IDS)))
                        .map(uuids -> EMPTY.withEntry(CONTAINER_ENVS, "NVIDIA_VISIBLE_DEVICES", uuids))
                        .toList());
    }

    private static ServerCallHandler<Message, Message> answering(UnaryOperator<Message> method) {
        return ServerCalls.asyncUnaryCall((request, kubelet) -> {
            kubelet.onNext(method.apply(request));
            kubelet.onCompleted();
        });
    }
}
