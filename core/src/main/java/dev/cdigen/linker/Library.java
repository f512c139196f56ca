package dev.cdigen.linker;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The file to which a library name resolves. */
public final class Library {
    private final String path;
    private final boolean fromHost;
    private final String source;

    Library(String path, boolean fromHost, String source) {
        this.path = path;
        this.fromHost = fromHost;
        this.source = source;
    }

    /** Returns the path in the container that the loader opens. */
    public String path() {
        return path;
    }

    /** Returns whether a mount brings the file in; otherwise it is the image's. */
    public boolean fromHost() {
        return fromHost;
    }

    /** Returns the file's own path on the host or in the image, with no link in it. */
    public String source() {
        return source;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Library that
                && path.equals(that.path)
                && fromHost == that.fromHost
                && source.equals(that.source);
    }

    @Override
    public int hashCode() {
        return Objects.hash(path, fromHost, source);
    }

    @Override
    public String toString() {
        return path + " (" + (fromHost ? "the host's " : "the image's ") + source + ")";
    }
}
