package dev.cdigen.cli.plugin;

import static io.grpc.MethodDescriptor.MethodType.SERVER_STREAMING;
import static io.grpc.MethodDescriptor.MethodType.UNARY;

import dev.cdigen.finding.CdiException;
import dev.cdigen.internal.plugin.Transport;
import dev.cdigen.kubelet.GpuOffer;
import io.grpc.Server;
import io.grpc.ServerServiceDefinition;
import io.grpc.Status;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** The kubelet's {@code DevicePlugin} service, on a socket of its own. */
final class GrpcEndpoint implements Transport.Endpoint {
    private final Path socket;
    private final Transport.Allocator allocator;
    private final List<StreamObserver<Message>> watchers = new ArrayList<>();
    private final CountDownLatch disconnected = new CountDownLatch(1);
    private final Server server;
    private List<GpuOffer.Unit> devices;

    GrpcEndpoint(Path socket, List<GpuOffer.Unit> devices, Transport.Allocator allocator) throws IOException {
        this.socket = socket;
        this.allocator = allocator;
        this.devices = devices;
        this.server = UnixGrpc.serve(
                socket,
                ServerServiceDefinition.builder(Protocol.SERVICE)
                        .addMethod(
                                UnixGrpc.method(UNARY, Protocol.OPTIONS),
                                ServerCalls.asyncUnaryCall((request, caller) -> answer(caller, Message.EMPTY)))
                        .addMethod(
                                UnixGrpc.method(SERVER_STREAMING, Protocol.LIST_AND_WATCH),
                                ServerCalls.asyncServerStreamingCall((request, caller) -> watch(caller)))
                        .addMethod(
                                UnixGrpc.method(UNARY, Protocol.ALLOCATE), ServerCalls.asyncUnaryCall(this::allocate))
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
        return disconnected.getCount() == 0 || !Files.exists(socket);
    }

    @Override
    public void awaitDisconnect(Duration timeout) throws InterruptedException {
        disconnected.await(timeout.toMillis(), TimeUnit.MILLISECONDS);
    }

    @Override
    public void close() throws IOException {
        server.shutdownNow();
        Files.deleteIfExists(socket);
    }

    private synchronized void watch(StreamObserver<Message> watcher) {
        ((ServerCallStreamObserver<Message>) watcher).setOnCancelHandler(disconnected::countDown);
        watchers.add(watcher);
        watcher.onNext(Protocol.list(devices));
    }

    private void allocate(Message request, StreamObserver<Message> caller) {
        try {
            answer(caller, Protocol.allocation(allocator.allocate(Protocol.requestedIds(request))));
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
