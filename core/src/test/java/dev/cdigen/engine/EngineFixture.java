package dev.cdigen.engine;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.testing.Server;
import java.io.IOException;
import java.util.Map;
import java.util.Random;

/**
 * An engine on an imitation host, for {@link EngineContractTest}. Most have a runtime {@code nvidia} that is plain runc, as
 * release 0.2.0 left it, so that the operator's own file needs an edit.
 *
 * @param file the operator's file
 * @param template its text, with a line {@code @} wherever the operator's other settings may stand
 * @param setting the format of one such setting, from its key and its value
 */
record EngineFixture(Installer installer, String file, String template, String setting) {
    /** Puts the engine's program and any other files on the host. */
    interface Installer {
        void install(Server server) throws IOException;
    }

    private static final String TOML_SETTING = "%s = \"%s\"";

    private static final String CONTAINERD = """
            version = 2
            @
            [plugins."io.containerd.grpc.v1.cri"]
            @
            [plugins."io.containerd.grpc.v1.cri".containerd]
              default_runtime_name = "nvidia"
            [plugins."io.containerd.grpc.v1.cri".containerd.runtimes.nvidia]
              runtime_type = "io.containerd.runc.v2"
            [plugins."io.containerd.grpc.v1.cri".containerd.runtimes.nvidia.options]
            @
              BinaryName = "/usr/bin/runc"
            @
            """;

    private static final Map<String, EngineFixture> BY_ENGINE = Map.of(
            "containerd",
            new EngineFixture(
                    server -> server.withContainerd("1.7.24", ""),
                    "/etc/containerd/config.toml",
                    CONTAINERD,
                    TOML_SETTING),
            "cri-o",
            new EngineFixture(
                    server -> server.files().script("/usr/bin/crio", ""), "/etc/crio/crio.conf", """
                    [crio.runtime]
                    @
                    cdi_spec_dirs = ["/opt/cdi"]
                    default_runtime = "nvidia"
                    [crio.runtime.runtimes.nvidia]
                    @
                    runtime_path = "/usr/bin/runc"
                    @
                    """, TOML_SETTING),
            "docker",
            new EngineFixture(server -> server.withDocker("27.5.1"), Server.DAEMON_JSON, """
                    {
                    @
                      "runtimes": {
                        "nvidia": {
                    @
                          "path": "runc"
                        }
                      },
                    @
                      "default-runtime": "nvidia"
                    }
                    """, "\"%s\": \"%s\","),
            "k3s",
            rancher("k3s"),
            "podman",
            new EngineFixture(
                    server -> server.withPodman("5.6.0"), "/etc/containers/containers.conf", """
                    [engine]
                    cdi_spec_dirs = ["/opt/cdi"]
                    @
                    runtime = "/usr/bin/runc"
                    @
                    """, TOML_SETTING),
            "rke2",
            rancher("rke2"));

    /** Returns whether the engine's edits all go in drop-ins of our own. */
    boolean onlyGetsDropIns() {
        return file.endsWith("containers.conf");
    }

    static EngineFixture of(String engine) {
        assertTrue(BY_ENGINE.containsKey(engine), () -> "add a fixture for " + engine + " to EngineFixture");
        return BY_ENGINE.get(engine);
    }

    /** Returns the file's text, with one to three of the operator's settings in each place, all with {@code value}. */
    String text(String value, Random random) {
        StringBuilder text = new StringBuilder();
        for (String line : template.lines().toList()) {
            if (!line.equals("@")) {
                text.append(line).append('\n');
                continue;
            }
            for (int count = 1 + random.nextInt(3); count > 0; count--) {
                text.append(setting.formatted("other" + text.length(), value))
                        .append(" ".repeat(random.nextInt(3)))
                        .append('\n');
            }
        }
        return text.toString();
    }

    private static EngineFixture rancher(String name) {
        String generated = CONTAINERD.replace("@\n", "").replace("cri\"]\n", "cri\"]\nenable_cdi = true\n");
        return new EngineFixture(
                server -> server.with("/var/lib/rancher/" + name + "/agent/etc/containerd/config.toml", generated),
                "/etc/rancher/" + name + "/config.yaml",
                "# cdigen: default-runtime: nvidia\n@\n",
                "%s: %s");
    }
}
