package dev.cdigen.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.cdigen.testing.Exec;
import dev.cdigen.testing.PrivateRoot;
import dev.cdigen.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Asks real daemons, each started by hand in private namespaces with a throwaway root. Needs root. */
class RunningDaemonsIT {
    /** {@code say} prints the codes of the doctor's findings about engines, and then the end of its last line. */
    private static final String PRELUDE = """
            work=$1 tools=$2 java=$3 classes=$4
            ip link set lo up
            """ + PrivateRoot.BUILD + """
            mount --bind -o ro root/proc/sys root/proc/sys
            mkdir root/run/tools
            mount --bind "$tools" root/run/tools
            """ + PrivateRoot.ENTER + """
            rm -rf /etc/containerd /etc/docker /etc/cdi /usr/bin/podman
            mkdir /etc/cdi /srv/site
            cdi() { "$java" -XX:TieredStopAtLevel=1 -cp "$classes" dev.cdigen.cli.Main "$@"; }
            start() {
              ready=$1; shift
              "$@" >/run/log 2>&1 &
              daemon=$!
              for _ in $(seq 600); do
                grep -q "$ready" /run/log && return
                kill -0 $daemon && sleep 0.05 || break
              done
              cat /run/log >&2; exit 1
            }
            stop() { kill $daemon; wait $daemon || true; : >/run/log; }
            say() {
              cdi doctor >/run/out 2>/run/err || true
              cat /run/err >&2
              echo $(grep -oE '(restart-pending|[a-z]+-cdi-off|engine-[a-z-]+)]' /run/err | tr -d ']') \\
                $(grep -o 'asked the running [a-z]*' /run/out)
            }
            """;

    @TempDir
    private Path work;

    private void assertSays(List<String> expected, Path tools, String script) throws IOException {
        Files.createDirectory(work.resolve("view"));
        Exec run = Exec.run(
                "unshare",
                "--mount",
                "--net",
                "--pid",
                "--fork",
                "--kill-child",
                "bash",
                "-eu",
                "-c",
                PRELUDE + script,
                "test",
                work,
                tools,
                Path.of(System.getProperty("java.home"), "bin", "java"),
                System.getProperty("java.class.path"));
        assertEquals(expected, run.requireSuccess().lines().toList(), run.err());
    }

    @Test
    void dockerIsEditedWhereItReadsAndIsNotCalledRightUntilItHasRestarted() throws IOException {
        assertSays(
                List.of(
                        "docker-cdi-off asked the running docker",
                        "restart-pending asked the running docker",
                        "asked the running docker",
                        "engine-config-invalid asked the running docker"),
                Project.TOOLS.resolve("vm/docker-26/root/usr"),
                """
                echo '{}' >/srv/site/docker.json
                docker() {
                  start 'API listen' env PATH=/run/tools/sbin:/run/tools/bin:$PATH dockerd \\
                    --config-file /srv/site/docker.json -H unix:///run/site.sock --data-root /run/data --bridge=none \\
                    --userland-proxy=false --iptables=false --ip6tables=false --ip-forward=false --storage-driver=vfs
                }
                docker
                say
                cdi runtime configure --runtime docker >&2
                say
                stop
                docker
                say
                sed -i '1s/{/{"no-such-key": 1,/' /srv/site/docker.json
                say
                """);
    }

    @Test
    void containerdIsAskedOverCriAtItsOwnSocket() throws IOException {
        assertSays(
                List.of(
                        "containerd-cdi-off asked the running containerd",
                        "restart-pending asked the running containerd",
                        "asked the running containerd",
                        "engine-not-understood"),
                Project.TOOLS.resolve("containerd/trixie/usr"),
                """
                printf 'version = 2\\n[grpc]\\naddress = "/run/site.sock"\\n' >/srv/site/c.toml
                containerd() { start 'successfully booted' /run/tools/bin/containerd -c /srv/site/c.toml --root /run/data; }
                containerd
                say
                cdi runtime configure --plain-runc >&2
                say
                stop
                containerd
                say
                stop
                sed -i '1a disabled_plugins = ["io.containerd.grpc.v1.cri"]' /srv/site/c.toml
                containerd
                sed -i 2d /srv/site/c.toml
                say
                """);
    }
}
