package dev.cdigen.discover.internal;

import dev.cdigen.finding.internal.CommonCode;
import dev.cdigen.host.internal.ContainerPath;
import dev.cdigen.host.internal.HostPath;
import java.util.Collections;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** Moves the driver's files to where an image expects them, for hosts that are laid out unlike their images. */
final class PathMap {
    /** In reverse order, a directory comes before the directories above it. */
    private final SortedMap<HostPath, ContainerPath> prefixes = new TreeMap<>(Collections.reverseOrder());

    PathMap(Map<String, String> fromTo) {
        for (Map.Entry<String, String> entry : fromTo.entrySet()) {
            if (!entry.getKey().startsWith("/") || !entry.getValue().startsWith("/")) {
                throw CommonCode.OPTION_INVALID.refusal(
                        "--map-path",
                        '"' + entry.toString() + "\" has a relative path",
                        "write it as /usr/lib=/usr/lib/aarch64-linux-gnu");
            }
            prefixes.put(HostPath.of(entry.getKey()), ContainerPath.of(entry.getValue()));
        }
    }

    ContainerPath apply(HostPath path) {
        for (Map.Entry<HostPath, ContainerPath> prefix : prefixes.entrySet()) {
            if (path.startsWith(prefix.getKey())) {
                return prefix.getValue().append(path.below(prefix.getKey()));
            }
        }
        return ContainerPath.of(path.toString());
    }
}
