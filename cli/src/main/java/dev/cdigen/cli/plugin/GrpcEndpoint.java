package dev.cdigen.cli.plugin;

import static io.grpc.MethodDescriptor.MethodType.SERVER_STREAMING;
import static io.grpc.MethodDescriptor.MethodType.UNARY;

import dev.cdigen.finding.CdiException;
import dev.cdigen.internal.plugin.Offer;
import dev.cdigen.internal.plugin.Transport;
import dev.cdigen.kubelet.GpuOffer;
import io.grpc.Server;
import io.grpc.ServerCallHandler;
import io.grpc.ServerServiceDefinition;
import io.grpc.Status;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;

/** The kubelet's {@code DevicePlugin} service, on a socket of its own. */
final class GrpcEndpoint implements Transport.Endpoint {
    private final Path socket;
    private final Transport.Offers offers;
    private final List<StreamObserver<Message>> watchers = new ArrayList<>();
    private final Server server;
    private List<GpuOffer.Unit> devices;
    private volatile boolean disconnected;

    GrpcEndpoint(Path socket, String resource, List<GpuOffer.Unit> devices, Transport.Offers offers)
            throws IOException {
        this.socket = socket;
        this.offers = offers;
        this.devices = devices;
        this.server = UnixGrpc.serve(
                socket,
                ServerServiceDefinition.builder(Protocol.SERVICE)
                        .addMethod(
                                UnixGrpc.method(UNARY, Protocol.OPTIONS),
                                ServerCalls.asyncUnaryCall((request, caller) -> answer(caller, Protocol.options())))
                        .addMethod(
                                UnixGrpc.method(SERVER_STREAMING, Protocol.LIST_AND_WATCH),
                                ServerCalls.asyncServerStreamingCall((request, caller) -> watch(caller)))
                        .addMethod(
                                UnixGrpc.method(UNARY, Protocol.ALLOCATE),
                                fromOffer((request, offer) -> Protocol.allocation(request, resource, offer)))
                        .addMethod(
                                UnixGrpc.method(UNARY, Protocol.PREFERRED_ALLOCATION), fromOffer(Protocol::preference))
                        .build());
        socket.toFile().deleteOnExit();
    }

    @Override
    public synchronized void publish(List<GpuOffer.Unit> current) {
        if (!current.equals(devices)) {
            devices = current;
            watchers.forEach(watcher -> watcher.onNext(Protocol.list(current)));
        }
    }

    @Override
    public boolean isDisconnected() {
        return disconnected || !Files.exists(socket);
    }

    @Override
    public void close() throws IOException {
        server.shutdownNow();
        Files.deleteIfExists(socket);
    }

    private synchronized void watch(StreamObserver<Message> watcher) {
        ((ServerCallStreamObserver<Message>) watcher).setOnCancelHandler(() -> disconnected = true);
        watchers.add(watcher);
        watcher.onNext(Protocol.list(devices));
    }

    /** Returns a method that answers from the offer as it is at each call. */
    private ServerCallHandler<Message, Message> fromOffer(BiFunction<Message, Offer, Message> method) {
        return ServerCalls.asyncUnaryCall(
                (request, caller) -> answerFromOffer(caller, offer -> method.apply(request, offer)));
    }

    private void answerFromOffer(StreamObserver<Message> caller, Function<Offer, Message> method) {
        try {
            answer(caller, method.apply(offers.current()));
        } catch (CdiException e) {
            String reason =
                    e.findings().get(0).location() + ": " + e.findings().get(0).message();
            caller.onError(Status.FAILED_PRECONDITION.withDescription(reason).asException());
        } catch (IOException e) {
            caller.onError(Status.INTERNAL.withDescription(e.toString()).asException());
        }
    }

    private static void answer(StreamObserver<Message> caller, Message answer) {
        caller.onNext(answer);
        caller.onCompleted();
    }
}
