package dev.cdigen.internal.ldso;

import dev.cdigen.internal.host.HostPath;

/** Which file something in a container really is. Two paths with one source are one inode. */
public record FileOrigin(boolean fromHost, HostPath path) {
    @Override
    public String toString() {
        return (fromHost ? "the host's " : "the image's ") + path;
    }
}
