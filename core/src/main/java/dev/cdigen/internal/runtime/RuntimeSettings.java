package dev.cdigen.internal.runtime;

import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.text.Json;
import dev.cdigen.internal.text.JsonObject;
import dev.cdigen.internal.text.Members;
import dev.cdigen.internal.text.Quoted;
import dev.cdigen.internal.text.SyntaxException;
import dev.cdigen.internal.toolkit.NvidiaRuntime;
import java.util.List;
import java.util.stream.Stream;

/**
 * What one copy of {@link RuntimeProgram} is installed with. The copy holds them, so they outlast its table.
 *
 * @param runtimes the real runtimes, as names or absolute paths, of which the first that exists is run. A copy that is
 *     called as {@code runc} always runs the next {@code runc}.
 * @param table where the text of {@link RuntimeTable} is, which every user who starts containers must be able to read
 * @param pluginDirectories where a kubelet may keep its device plugins' sockets and its checkpoint
 * @param variables those that take the place of {@code NVIDIA_VISIBLE_DEVICES} when set, as NVIDIA's
 *     {@code swarm-resource} names them
 */
public record RuntimeSettings(
        List<String> runtimes,
        HostPath table,
        List<HostPath> pluginDirectories,
        List<String> variables,
        PodPolicy pods) {
    private static final int VERSION = 1;

    /** Those of the program as it is built. A kubelet's {@code --root-dir} does not move its plugins' directory. */
    public static final RuntimeSettings DEFAULTS = new RuntimeSettings(
            List.of("runc", "crun"),
            HostPath.of("/etc/cdi/cdigen-runtime.table"),
            List.of(
                    HostPath.of("/var/lib/kubelet/device-plugins"),
                    HostPath.of("/var/lib/rancher/k3s/agent/kubelet/device-plugins"),
                    HostPath.of("/var/snap/microk8s/common/var/lib/kubelet/device-plugins")),
            List.of(),
            new PodPolicy(false, false));

    public RuntimeSettings {
        runtimes = List.copyOf(runtimes);
        pluginDirectories = List.copyOf(pluginDirectories);
        variables = List.copyOf(variables);
        if (runtimes.isEmpty()) {
            throw new IllegalArgumentException("no real runtime is named");
        }
        for (String runtime : runtimes) {
            if (runtime.isEmpty() || runtime.indexOf('/') > 0) {
                throw new IllegalArgumentException("neither a name nor an absolute path: " + Quoted.of(runtime));
            }
        }
    }

    public RuntimeSettings withRuntimes(List<String> runtimes) {
        return new RuntimeSettings(runtimes, table, pluginDirectories, variables, pods);
    }

    public RuntimeSettings withTable(HostPath table) {
        return new RuntimeSettings(runtimes, table, pluginDirectories, variables, pods);
    }

    public RuntimeSettings withPluginDirectories(List<HostPath> pluginDirectories) {
        return new RuntimeSettings(runtimes, table, pluginDirectories, variables, pods);
    }

    public RuntimeSettings withVariables(List<String> variables) {
        return new RuntimeSettings(runtimes, table, pluginDirectories, variables, pods);
    }

    public RuntimeSettings withPods(PodPolicy pods) {
        return new RuntimeSettings(runtimes, table, pluginDirectories, variables, pods);
    }

    /** Returns these with the real runtimes and the variables that NVIDIA's config sets. */
    public RuntimeSettings following(NvidiaRuntime nvidias) {
        List<String> listed = Lists.filter(
                nvidias.strings(NvidiaRuntime.PROGRAM + ".runtimes", runtimes),
                name -> !name.isEmpty() && name.indexOf('/') <= 0);
        List<String> names = Stream.of(nvidias.string("swarm-resource", "").split(",", -1))
                .map(String::strip)
                .filter(name -> !name.isEmpty())
                .toList();
        return withRuntimes(listed.isEmpty() ? runtimes : listed).withVariables(names);
    }

    static RuntimeSettings parse(String text) throws SyntaxException {
        JsonObject json = new JsonObject(Json.parse(text));
        if (json.number("version") != VERSION) {
            throw json.invalid("the settings are of an unknown version");
        }
        return new RuntimeSettings(
                json.texts("runtimes"),
                HostPath.of(json.text("table")),
                json.texts("pluginDirectories").stream().map(HostPath::of).toList(),
                json.texts("variables"),
                new PodPolicy(json.flag("servePods"), json.flag("trustPods")));
    }

    String json() {
        return Members.with("version", VERSION)
                .and("runtimes", runtimes)
                .and("table", table)
                .and("pluginDirectories", pluginDirectories)
                .and("variables", variables)
                .and("servePods", pods.served())
                .and("trustPods", pods.trusted())
                .toJson();
    }
}
