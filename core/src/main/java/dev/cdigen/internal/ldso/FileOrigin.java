package dev.cdigen.internal.ldso;

import dev.cdigen.internal.host.HostPath;

/** The host or image file behind a container path. Paths with equal origins are the same inode. */
public record FileOrigin(boolean fromHost, HostPath path) {
    @Override
    public String toString() {
        return (fromHost ? "the host's " : "the image's ") + path;
    }
}
