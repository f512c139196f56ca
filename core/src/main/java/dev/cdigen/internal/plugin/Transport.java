package dev.cdigen.internal.plugin;

import dev.cdigen.finding.CdiException;
import dev.cdigen.kubelet.GpuOffer;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** The plugin's sockets and its calls over them. The command implements this with gRPC, so the library need not. */
public interface Transport {
    /** Gives the offer from which a call of the kubelet's is answered. It may be called on any thread. */
    interface Offers {
        /**
         * Returns the offer for the node as it is now.
         *
         * @throws CdiException if there is none
         */
        Offer current() throws IOException;
    }

    /** The service that the kubelet calls, for as long as one registration lasts. Closing it deletes its socket. */
    interface Endpoint extends Closeable {
        /** Sends the kubelet the whole list, if it differs from the last one. */
        void publish(List<GpuOffer.Unit> devices);

        /** Returns whether the kubelet has disconnected, or has deleted the socket, as it does when it starts. */
        boolean isDisconnected();
    }

    /** Fails, far more cheaply than a call would, unless a program listens on {@code socket}. */
    void probe(Path socket) throws IOException;

    /** Asks the engine at {@code socket} for its version and settings, over CRI. */
    GpuOffer.Engine describeEngine(Path socket) throws IOException;

    /** Starts to serve the kubelet's device plugin API for one resource at {@code socket}. */
    Endpoint serve(Path socket, String resource, List<GpuOffer.Unit> devices, Offers offers) throws IOException;

    /** Tells the kubelet that {@code endpoint} serves {@code resource}. The kubelet connects to it before it answers. */
    void register(Path kubelet, Path endpoint, String resource) throws IOException;

    /** Deletes a socket on which nothing listens any more. */
    void deleteStale(Path socket) throws IOException;
}
