package dev.cdigen.discover.internal;

import dev.cdigen.discover.Capability;
import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.internal.Findings;
import dev.cdigen.host.internal.AbsolutePath;
import dev.cdigen.host.internal.ContainerPath;
import java.io.IOException;
import java.util.Optional;

/**
 * What every step of one discovery shares.
 *
 * @param options what was asked for
 * @param roots where to look
 * @param libraryDirectories where to look for libraries
 * @param files the files found so far
 * @param findings the problems found so far
 */
record Search(
        DiscoverOptions options,
        Roots roots,
        LibraryDirectories libraryDirectories,
        DriverFiles files,
        Findings findings) {
    /** Returns whether a file or node serves a capability that was asked for. */
    boolean wants(AbsolutePath<?> path) {
        return !isNarrowed() || Capabilities.serves(path, options.capabilities());
    }

    boolean isNarrowed() {
        return options.capabilities().size() < Capability.values().length;
    }

    /** Returns the node at {@code path} below the device root. */
    Optional<DevNode> node(String path) throws IOException {
        return roots.inDev(path)
                .find()
                .filter(found -> found.status().isDevice())
                .map(found -> new DevNode(ContainerPath.of(path), found));
    }

    /** Returns the node at {@code path}, and reports the driver as not ready if there is none. */
    Optional<DevNode> requireNode(String path, String createdBy) throws IOException {
        Optional<DevNode> node = node(path);
        if (node.isEmpty()) {
            String otherRoot = roots.inDev("/").tree().root().isRoot() ? "" : "give --dev-root / if it is there, ";
            findings.add(Code.DRIVER_NOT_READY.at(
                    roots.inDev(path),
                    "this device node does not exist yet",
                    "create it as root with `" + createdBy + "`, " + otherRoot + "or wait for it with --wait 30s"));
        }
        return node;
    }
}
