package dev.cdigen.internal.installer;

import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.engine.DockerData;
import dev.cdigen.internal.engine.Installation;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.VisibleHost;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** What the system's engines have stored of their containers, running or not. It is read with no daemon's help. */
final class StoredContainers {
    private static final HostPath PODMAN = HostPath.of("/var/lib/containers/storage");

    /** A container's config in podman's database, which is JSON in both formats ({@code libpod/container_config.go}). */
    private static final Pattern PODMAN_CONTAINER =
            Pattern.compile("(?s)\"id\":\"(\\p{XDigit}{64})\",\"name\":\"([\\w.-]+)\".*?\"runtime\":\"([^\"]*)\"");

    private static final HostPath CONTAINERD_DATABASE =
            HostPath.of("/var/lib/containerd/io.containerd.metadata.v1.bolt/meta.db");

    private StoredContainers() {}

    /** Returns the names of an engine's containers that were created with one of these runtimes. */
    static List<String> using(Collection<String> runtimes, Installation engine) throws IOException {
        VisibleHost host = engine.host();
        Set<String> names = new TreeSet<>();
        for (HostPath directory : DockerData.containers(engine)) {
            if (runtimes.contains(DockerData.runtime(host, directory))) {
                names.add(DockerData.name(host, directory));
            }
        }
        if (engine.name().equals("podman")) {
            // A database keeps the pages of deleted containers, which have no directory any more.
            List<String> ids = Lists.map(host.peekGlob(PODMAN.append("*-containers/*")), HostPath::name);
            PODMAN_CONTAINER
                    .matcher(host.peekText(PODMAN.append("db.sql"))
                            + host.peekText(PODMAN.append("libpod/bolt_state.db")))
                    .results()
                    .filter(found -> ids.contains(found.group(1)) && runtimes.contains(found.group(3)))
                    .forEach(found -> names.add(found.group(2)));
        }
        return List.copyOf(names);
    }

    /**
     * Returns whether a container may run this program as a hook. {@code ctr} and {@code nerdctl} store a container's
     * config with a spec's edits in it. Docker and podman apply the spec anew at each start.
     */
    static boolean mayRun(HostPath program, VisibleHost host) throws IOException {
        String database = host.peekText(CONTAINERD_DATABASE);
        boolean isUnreadable =
                database.isEmpty() && host.peek(CONTAINERD_DATABASE).isPresent();
        return isUnreadable || database.contains("\"path\":\"" + program + "\"");
    }
}
