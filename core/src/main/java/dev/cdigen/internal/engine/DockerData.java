package dev.cdigen.internal.engine;

import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.text.Json;
import dev.cdigen.internal.text.Node;
import dev.cdigen.internal.text.SyntaxException;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Docker's data directory, which only its daemon's user may read. */
public final class DockerData {
    private DockerData() {}

    /** Returns the directory of each container, with its {@code hostconfig.json}; none for another engine. */
    public static List<HostPath> containers(Installation docker) throws IOException {
        if (!(docker.engine() instanceof Docker)) {
            return List.of();
        }
        Optional<HostPath> configured =
                member(docker.host(), docker.layout().config(), "data-root").map(HostPath.ROOT::resolve);
        HostPath containers = docker.launch()
                .file("data-root")
                .or(() -> configured)
                .or(() -> docker.user().map(user -> user.home().append(".local/share/docker")))
                .orElse(HostPath.of("/var/lib/docker"))
                .append("containers");
        return Lists.map(docker.host().peekList(containers), containers::append);
    }

    /** Returns the name of the container that has this directory. */
    public static String name(VisibleHost host, HostPath container) throws IOException {
        return member(host, container.append("config.v2.json"), "Name")
                .orElse(container.name())
                .replaceFirst("^/", "");
    }

    /** Returns the runtime that a container was created with, which it keeps. */
    public static String runtime(VisibleHost host, HostPath container) throws IOException {
        return member(host, container.append("hostconfig.json"), "Runtime").orElse("");
    }

    private static Optional<String> member(VisibleHost host, HostPath file, String name) throws IOException {
        try {
            return Json.parse(host.peekText(file))
                    .member(name)
                    .flatMap(Node::string)
                    .filter(text -> !text.isEmpty());
        } catch (SyntaxException absent) {
            return Optional.empty();
        }
    }
}
