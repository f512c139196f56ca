package dev.cdigen.cli.plugin;

import static io.grpc.MethodDescriptor.MethodType.SERVER_STREAMING;
import static io.grpc.MethodDescriptor.MethodType.UNARY;

import dev.cdigen.finding.CdiException;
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

/** The service that the kubelet calls, on a socket of its own, for as long as one registration lasts. */
final class Endpoint implements AutoCloseable {
    private final Path socket;
    private final CurrentOffer offers;
    private final List<StreamObserver<Message>> watchers = new ArrayList<>();
    private final CountDownLatch hangUp = new CountDownLatch(1);
    private final Server server;
    private List<GpuOffer.Unit> units;

    Endpoint(Path socket, CurrentOffer offers, List<GpuOffer.Unit> units) throws IOException {
        this.socket = socket;
        this.offers = offers;
        this.units = units;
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

    /** Sends the whole list, if it is another than the last. */
    synchronized void publish(List<GpuOffer.Unit> current) {
        if (!current.equals(units)) {
            units = current;
            watchers.forEach(watcher -> watcher.onNext(Protocol.list(current)));
        }
    }

    /** Returns whether the kubelet has hung up, or has removed the socket, as it does when it starts. */
    boolean isDropped() {
        return hangUp.getCount() == 0 || !Files.exists(socket);
    }

    /** Waits for the kubelet to hang up, as it does when it stops, but for no longer than {@code limit}. */
    void awaitHangUp(Duration limit) throws InterruptedException {
        hangUp.await(limit.toMillis(), TimeUnit.MILLISECONDS);
    }

    @Override
    public void close() throws IOException {
        server.shutdownNow();
        Files.deleteIfExists(socket);
    }

    private synchronized void watch(StreamObserver<Message> watcher) {
        ((ServerCallStreamObserver<Message>) watcher).setOnCancelHandler(hangUp::countDown);
        watchers.add(watcher);
        watcher.onNext(Protocol.list(units));
    }

    /** Looks at the node again, so that no pod slips through between a change and the next step. */
    private void allocate(Message request, StreamObserver<Message> caller) {
        try {
            answer(caller, Protocol.allocation(request, offers.get()));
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
