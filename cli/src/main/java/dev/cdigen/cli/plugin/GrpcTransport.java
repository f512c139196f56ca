package dev.cdigen.cli.plugin;

import dev.cdigen.internal.plugin.Transport;
import dev.cdigen.kubelet.GpuOffer;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The device plugin's calls to the kubelet and the engine, as gRPC over Unix sockets. */
public final class GrpcTransport implements Transport {
    // From k8s.io/cri-api, pkg/apis/runtime/v1/api.proto.
    private static final String RUNTIME_SERVICE = "runtime.v1.RuntimeService";
    private static final int VERSION_RUNTIME_NAME = 2;
    private static final int VERSION_RUNTIME_VERSION = 3;
    private static final int STATUS_REQUEST_VERBOSE = 1;
    private static final int STATUS_INFO = 2;

    @Override
    public void probe(Path socket) throws IOException {
        SocketChannel.open(UnixDomainSocketAddress.of(socket)).close();
    }

    @Override
    public GpuOffer.Engine describeEngine(Path socket) throws IOException {
        Message version = UnixGrpc.call(socket, RUNTIME_SERVICE + "/Version", Message.EMPTY);
        Message status =
                UnixGrpc.call(socket, RUNTIME_SERVICE + "/Status", Message.EMPTY.with(STATUS_REQUEST_VERBOSE, 1));
        return new GpuOffer.Engine(
                version.text(VERSION_RUNTIME_NAME),
                version.text(VERSION_RUNTIME_VERSION),
                status.entry(STATUS_INFO, "config"));
    }

    @Override
    public Transport.Endpoint serve(Path socket, String resource, List<GpuOffer.Unit> devices, Transport.Offers offers)
            throws IOException {
        return new GrpcEndpoint(socket, resource, devices, offers);
    }

    @Override
    public void register(Path kubelet, Path endpoint, String resource) throws IOException {
        UnixGrpc.call(
                kubelet, Protocol.REGISTER, Protocol.registration(String.valueOf(endpoint.getFileName()), resource));
    }

    @Override
    public void deleteStale(Path socket) throws IOException {
        Files.deleteIfExists(socket);
    }
}
