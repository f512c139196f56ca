package dev.cdigen.internal.host;

import java.io.IOException;
import java.nio.file.Path;

/** Asks an engine over CRI. The command implements this with gRPC, so the library need not. */
public interface CriClient {
    /** Returns the JSON that a verbose {@code Status} call gives as {@code config}. */
    String config(Path socket) throws IOException;
}
