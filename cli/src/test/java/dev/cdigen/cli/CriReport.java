package dev.cdigen.cli;

import dev.cdigen.engine.EngineSettings;
import dev.cdigen.internal.text.Node;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * What a containerd has in force, in a form that both the daemon and the library can give.
 *
 * @param runtimes each runtime's type, binary and cgroup driver, by name
 */
record CriReport(String defaultRuntime, boolean cdi, SortedMap<String, List<String>> runtimes) {
    static CriReport of(Node config) {
        SortedMap<String, List<String>> runtimes = new TreeMap<>();
        runtimes(config)
                .forEach((name, runtime) -> runtimes.put(
                        name,
                        List.of(
                                text(runtime, "runtimeType"),
                                text(runtime, "options", "BinaryName"),
                                driver(text(runtime, "options", "SystemdCgroup").equals("true")))));
        return new CriReport(
                text(config, "containerd", "defaultRuntimeName"),
                text(config, "enableCDI").equals("true"),
                runtimes);
    }

    static CriReport of(EngineSettings settings) {
        SortedMap<String, List<String>> runtimes = new TreeMap<>();
        settings.runtimes()
                .forEach(runtime -> runtimes.put(
                        runtime.name(),
                        List.of(
                                runtime.type().orElseThrow().value(),
                                runtime.binary().value(),
                                driver(runtime.systemdCgroup().orElseThrow().value()))));
        return new CriReport(
                settings.defaultRuntime().value(), settings.cdiEnabled().value(), runtimes);
    }

    static Map<String, Node> runtimes(Node config) {
        return ((Node.Mapping) config.member("containerd")
                        .orElseThrow()
                        .member("runtimes")
                        .orElseThrow())
                .members();
    }

    /** Returns the text of a scalar; an empty one if it is absent. */
    static String text(Node node, String... path) {
        Optional<Node> at = Optional.of(node);
        for (String name : path) {
            at = at.flatMap(parent -> parent.member(name));
        }
        return at.orElse(node) instanceof Node.Scalar scalar ? scalar.text() : "";
    }

    private static String driver(boolean systemd) {
        return systemd ? "systemd" : "cgroupfs";
    }
}
