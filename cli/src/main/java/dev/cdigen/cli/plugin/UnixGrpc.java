package dev.cdigen.cli.plugin;

import com.google.protobuf.ByteString;
import io.grpc.CallOptions;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.Server;
import io.grpc.ServerServiceDefinition;
import io.grpc.StatusRuntimeException;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.ClientCalls;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioDomainSocketChannel;
import io.netty.channel.socket.nio.NioServerDomainSocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.UnixDomainSocketAddress;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.logging.LogManager;

/** gRPC over the JDK's own Unix sockets, so that no native library ties the jar to a kind of processor. */
final class UnixGrpc {
    /** Longer than the ten seconds for which a kubelet tries to call a registering plugin back. */
    private static final int TIMEOUT_SECONDS = 30;

    private static final EventLoopGroup LOOP;

    static {
        // Pools would hold megabytes for a few messages a day, and later Javas warn of Unsafe.
        System.setProperty("io.netty.allocator.type", "unpooled");
        System.setProperty("io.netty.noUnsafe", "true");
        // Netty would log each TCP option that a Unix socket lacks. What matters arrives as an exception.
        LogManager.getLogManager().reset();
        LOOP = new MultiThreadIoEventLoopGroup(1, new DefaultThreadFactory("grpc", true), NioIoHandler.newFactory());
    }

    private UnixGrpc() {}

    /** Describes the method {@code name}, which is written as {@code package.Service/Method}. */
    static MethodDescriptor<Message, Message> method(MethodType type, String name) {
        return MethodDescriptor.newBuilder(new Bytes(), new Bytes())
                .setType(type)
                .setFullMethodName(name)
                .build();
    }

    static Server serve(Path socket, ServerServiceDefinition service) throws IOException {
        try {
            return NettyServerBuilder.forAddress(UnixDomainSocketAddress.of(socket))
                    .channelType(NioServerDomainSocketChannel.class)
                    .bossEventLoopGroup(LOOP)
                    .workerEventLoopGroup(LOOP)
                    .addService(service)
                    .build()
                    .start();
        } catch (IOException e) {
            throw new FileSystemException(
                    socket.toString(),
                    null,
                    Objects.requireNonNullElse(e.getCause(), e).getMessage());
        }
    }

    static ManagedChannel connect(Path socket) {
        return NettyChannelBuilder.forAddress(UnixDomainSocketAddress.of(socket))
                .channelType(NioDomainSocketChannel.class, UnixDomainSocketAddress.class)
                .eventLoopGroup(LOOP)
                .overrideAuthority("localhost")
                .usePlaintext()
                .build();
    }

    /** Makes one call, on a connection of its own. */
    static Message call(Path socket, String method, Message request) throws IOException {
        ManagedChannel channel = connect(socket);
        try {
            CallOptions options = CallOptions.DEFAULT.withDeadlineAfter(TIMEOUT_SECONDS, TimeUnit.SECONDS);
            return ClientCalls.blockingUnaryCall(channel, method(MethodType.UNARY, method), options, request);
        } catch (StatusRuntimeException e) {
            throw new IOException(e.getMessage(), e);
        } finally {
            channel.shutdownNow();
        }
    }

    private static final class Bytes implements MethodDescriptor.Marshaller<Message> {
        @Override
        public InputStream stream(Message message) {
            return message.bytes().newInput();
        }

        @Override
        public Message parse(InputStream stream) {
            try {
                return new Message(ByteString.readFrom(stream));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
