package dev.cdigen.internal.discover;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.ContainerPath;
import dev.cdigen.internal.host.HostPath;
import java.util.Collections;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/** Moves the driver's files to where an image expects them, for hosts that are laid out unlike their images. */
final class PathMap {
    /** The mappings in reverse path order, so that the longest prefix matches first. */
    private final SortedMap<HostPath, HostPath> prefixes = new TreeMap<>(Collections.reverseOrder());

    private final Set<HostPath> used = new HashSet<>();

    PathMap(Map<String, String> fromTo) {
        for (Map.Entry<String, String> entry : fromTo.entrySet()) {
            if (!entry.getKey().startsWith("/") || !entry.getValue().startsWith("/")) {
                throw Code.OPTION_INVALID.refusal(
                        Option.PATH_MAP,
                        '"' + entry.toString() + "\" has a relative path",
                        "write it as /usr/lib=/usr/lib/aarch64-linux-gnu");
            }
            prefixes.put(HostPath.of(entry.getKey()), HostPath.of(entry.getValue()));
        }
    }

    ContainerPath apply(HostPath path) {
        for (Map.Entry<HostPath, HostPath> prefix : prefixes.entrySet()) {
            HostPath from = prefix.getKey();
            HostPath to = prefix.getValue();
            if (path.startsWith(from)) {
                used.add(from);
                // Do not map a path twice: Yocto's lists have rows both in /usr/lib and in the target directory under
                // it.
                boolean alreadyThere = to.startsWith(from) && path.startsWith(to);
                return ContainerPath.like(alreadyThere ? path : to.append(path.below(from)));
            }
        }
        return ContainerPath.like(path);
    }

    void reportUnused(Findings findings) {
        for (HostPath from : prefixes.keySet()) {
            if (!used.contains(from)) {
                findings.add(Code.PATTERN_UNUSED.at(
                        Option.PATH_MAP,
                        "none of the driver's files lies below " + from,
                        "write it as the spec's container paths do"));
            }
        }
    }
}
