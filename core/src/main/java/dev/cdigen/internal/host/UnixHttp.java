package dev.cdigen.internal.host;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.cdigen.internal.text.Text;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousCloseException;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Asks a daemon one question over its Unix socket. In HTTP 1.0, an answer simply ends with the connection. */
public final class UnixHttp {
    private UnixHttp() {}

    /**
     * Returns the body of a resource.
     *
     * @throws IOException if the whole answer does not come within {@code timeout}, or is no success
     */
    public static String get(Path socket, String resource, Duration timeout) throws IOException {
        try (SocketChannel channel = SocketChannel.open(StandardProtocolFamily.UNIX)) {
            // A channel has no timeout of its own.
            CompletableFuture.delayedExecutor(timeout.toMillis(), TimeUnit.MILLISECONDS)
                    .execute(() -> close(channel));
            channel.connect(UnixDomainSocketAddress.of(socket));
            channel.write(ByteBuffer.wrap(("GET " + resource + " HTTP/1.0\r\n\r\n").getBytes(US_ASCII)));
            String[] answer =
                    Text.read(Channels.newInputStream(channel), resource).split("\r\n\r\n", 2);
            if (answer.length < 2 || !answer[0].matches("(?s)HTTP/1\\.\\d 200 .*")) {
                throw new IOException(
                        "the answer is " + answer[0].lines().findFirst().orElse("empty"));
            }
            return answer[1];
        } catch (AsynchronousCloseException e) {
            throw new IOException("no answer within " + timeout.toSeconds() + " s", e);
        }
    }

    private static void close(SocketChannel channel) {
        try {
            channel.close();
        } catch (IOException alreadyUnusable) {
            // The reader has its own error.
        }
    }
}
