package dev.cdigen.internal.discover;

import dev.cdigen.discover.Capability;
import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.finding.Advice;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.AbsolutePath;
import dev.cdigen.internal.host.ContainerPath;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Machine;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A host together with the options that say how to read it. It serves one discovery, on one thread.
 *
 * @param options what was asked for
 * @param roots where to look
 * @param libraryDirectories where to look for libraries
 * @param pathMap where the driver's files belong in a container
 * @param ignored the list rows and dependencies to pass over
 * @param excluded the files and nodes to leave out
 */
record HostView(
        DiscoverOptions options,
        Roots roots,
        LibraryDirectories libraryDirectories,
        PathMap pathMap,
        PathPatterns ignored,
        PathPatterns excluded) {
    static HostView of(Machine machine, DiscoverOptions options) throws IOException {
        Roots roots = new Roots(machine, options);
        return new HostView(
                options,
                roots,
                new LibraryDirectories(roots, options),
                new PathMap(options.pathMap()),
                PathPatterns.of(Option.CSV_IGNORE_PATTERNS, options.csvIgnorePatterns()),
                PathPatterns.withDescendants(Option.EXCLUDES, options.excludes()));
    }

    /** Returns whether a file or node serves a capability that was asked for. */
    boolean wants(AbsolutePath<?> path) {
        return !isNarrowed() || Capabilities.serves(path, options.capabilities());
    }

    /** Returns whether a path is both {@linkplain #wants wanted} and not excluded. */
    boolean takes(AbsolutePath<?> path) {
        return !excludes(path) && wants(path);
    }

    boolean excludes(AbsolutePath<?> path) {
        return excluded.matches(path.toString());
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

    /** Returns the nodes below the device root that match the patterns and are not excluded. */
    List<DevNode> nodes(List<String> patterns) throws IOException {
        List<DevNode> nodes = new ArrayList<>();
        for (String pattern : patterns) {
            for (RootedPath match : roots.inDev(pattern).expand()) {
                node(match.path().toString())
                        .filter(node -> !excludes(node.path()))
                        .ifPresent(nodes::add);
            }
        }
        return nodes;
    }

    /** Returns the node at {@code path}, and reports the driver as not ready if there is none. */
    Optional<DevNode> requireNode(String path, String createdBy, Findings findings) throws IOException {
        Optional<DevNode> node = node(path);
        if (excludes(HostPath.of(path))) {
            findings.add(neededButExcluded(path));
        } else if (node.isEmpty()) {
            String otherRoot = roots.inDev("/").tree().root().isRoot()
                    ? ""
                    : "give " + Option.DEV_ROOT.with("/") + " if it is there, ";
            findings.add(Code.DRIVER_NOT_READY.at(
                    roots.inDev(path),
                    "this device node does not exist yet",
                    otherRoot + "wait for it with " + Option.WAIT_TIMEOUT.with("30s") + ", or create it"
                            + Advice.asRoot(createdBy)));
        }
        return node;
    }

    static Finding neededButExcluded(String node) {
        return Code.OPTION_INVALID.at(
                Option.EXCLUDES,
                node + " is excluded, but the GPU does not work without it",
                "narrow the pattern, or choose GPUs with " + Option.DEVICE_IDS.mention());
    }

    /** Warns of the patterns and mappings that nothing has matched, which are probably mistyped. */
    void reportUnusedOptions(Findings findings) {
        ignored.reportUnused(findings);
        excluded.reportUnused(findings);
        pathMap.reportUnused(findings);
    }
}
