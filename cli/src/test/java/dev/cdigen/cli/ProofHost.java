package dev.cdigen.cli;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.cli.vm.Imitations;
import dev.cdigen.internal.text.Quoted;
import dev.cdigen.testing.Exec;
import dev.cdigen.testing.PrivateRoot;
import dev.cdigen.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;

/**
 * A throwaway copy of this machine, with an imitation driver of two GPUs, one real engine, {@code cdi}, and no systemd.
 * It has its own mounts, processes and network. Needs root.
 */
public final class ProofHost implements AutoCloseable {
    private static final String VERSION = "570.86.15";

    /** The hosts of parallel tests share this machine's cgroups, so none may run a command while one lists its leftovers. */
    private static final Path CGROUPS_LOCK = Project.ROOT.resolve("cli/target/proof-hosts.lock");

    /** Arguments: the work directory, the project, and the command line of cdi. */
    private static final String BOOT = "work=$1\n" + PrivateRoot.BUILD + PrivateRoot.ENTER + """
            mount --make-rshared /
            # crun refuses to run where both versions of cgroups are mounted.
            if mountpoint -q /sys/fs/cgroup/unified; then mount --make-rprivate /sys; umount /sys/fs/cgroup/unified; fi
            mount -t tmpfs tmpfs /var/tmp
            rm -rf /etc/cdi /etc/docker /etc/containerd /var/lib/containers /usr/local/bin/docker
            mv /usr/bin/podman /usr/lib/podman-4
            printf '#!/bin/sh\\nexec %s "$@"\\n' "$3" >/usr/local/bin/cdi
            chmod +x /usr/local/bin/cdi
            mkdir /root/drivers
            cp -a "$work/driver" /root/drivers/$4
            sh "$2/cli/src/test/resources/dev/cdigen/cli/vm/load-driver" $4
            for gpu in /dev/nvidia0 /dev/nvidia1; do rm $gpu; mknod -m 666 $gpu c 1 5; done
            echo ready
            while :; do sleep 1000; done
            """;

    private static final String FUNCTIONS = """
            export PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin HOME=/root
            # conda-forge's podman would read the files in its own prefix.
            export CONTAINERS_CONF=/etc/containers/containers.conf CONTAINERS_STORAGE_CONF=/etc/containers/storage.conf
            unset DOCKER_HOST
            await() { for _ in $(seq 600); do eval "$1" >/dev/null 2>&1 && return; sleep 0.1; done; tail /run/log; return 1; }
            stop() { [ ! -e /run/daemon ] || { kill "$(cat /run/daemon)"; await "! kill -0 $(cat /run/daemon)"; }; }
            start() { stop; "$@" >/run/log 2>&1 & echo $! >/run/daemon; }
            """;

    /** The shell lines that install an engine, start or restart it, and list what it holds. */
    public enum Engine {
        DOCKER(docker("26"), DOCKER_START, DOCKER_CONTENTS),
        DOCKER_28(docker("28"), DOCKER_START, DOCKER_CONTENTS),
        CONTAINERD_1(containerd("trixie"), CONTAINERD_START, CONTAINERD_CONTENTS),
        CONTAINERD_2(containerd("forky"), CONTAINERD_START, CONTAINERD_CONTENTS),
        PODMAN_4("cp /usr/lib/podman-4 /usr/bin/podman\n" + PODMAN_CONFIG, "", PODMAN_CONTENTS),
        PODMAN_5("ln -s $tools/podman-5/bin/podman /usr/bin\n" + PODMAN_CONFIG, "", PODMAN_CONTENTS);

        private final String install;
        private final String restart;
        private final String contents;

        Engine(String install, String restart, String contents) {
            this.install = install;
            this.restart = restart;
            this.contents = contents;
        }

        private static String docker(String release) {
            return "cd $tools/vm/docker-" + release + "/root/usr\n" + """
        ln -s $PWD/bin/{docker,containerd,containerd-shim-runc-v2,ctr} $PWD/sbin/dockerd /usr/bin
        mkdir -p /usr/libexec; ln -s $PWD/libexec/docker /usr/libexec
        """;
        }

        private static String containerd(String suite) {
            return "ln -s $tools/containerd/" + suite + "/usr/bin/* /usr/bin\n"
                    + "mkdir /etc/containerd; echo 'version = 2' >/etc/containerd/config.toml";
        }
    }

    private static final String DOCKER_START = """
            start dockerd --bridge=none --userland-proxy=false --iptables=false --ip6tables=false \\
              --ip-forward=false --storage-driver=vfs
            await 'docker version'
            """;

    private static final String DOCKER_CONTENTS = "docker ps -aq; docker images -aq";
    private static final String CONTAINERD_START = "start containerd; await 'ctr version'";
    private static final String CONTAINERD_CONTENTS = "ctr namespaces list -q | grep -vx k8s.io || :";
    private static final String PODMAN_CONTENTS = "podman ps -aq --external; podman images -aq";

    /** podman's default limits are above what some machines let root set. */
    private static final String PODMAN_CONFIG = """
            cat >/etc/containers/containers.conf <<END
            [containers]
            default_ulimits = ["nofile=1024:1024", "nproc=4096:4096"]
            [engine]
            cgroup_manager = "cgroupfs"
            events_logger = "none"
            runtime = "runc"
            END
            printf '[storage]\\ndriver = "vfs"\\nrunroot = "/run/containers"\\ngraphroot = "/var/lib/containers"\\n' \\
              >/etc/containers/storage.conf
            """;

    private final Process namespaces;
    private final Engine engine;

    private ProofHost(Process namespaces, Engine engine) {
        this.namespaces = namespaces;
        this.engine = engine;
    }

    /** Returns a host whose engine is running, and which has not been set up. */
    public static ProofHost with(Engine engine, Path work) throws IOException {
        Files.createDirectory(work.resolve("view"));
        Imitations.driver(work.resolve("driver"), VERSION);
        String cdi =
                ContainerdHost.cdi(List.of()).stream().map(Quoted::forShell).collect(Collectors.joining(" "));
        Process namespaces = new ProcessBuilder(
                        "unshare",
                        "--mount",
                        "--net",
                        "--pid",
                        "--fork",
                        "--kill-child",
                        "bash",
                        "-euc",
                        BOOT,
                        "boot",
                        work.toString(),
                        Project.ROOT.toString(),
                        cdi,
                        VERSION)
                .redirectErrorStream(true)
                .start();
        ProofHost host = new ProofHost(namespaces, engine);
        try {
            String first = namespaces.inputReader().readLine();
            assertTrue("ready".equals(first), first);
            host.sh("tools=" + Quoted.forShell(Project.TOOLS.toRealPath().toString()) + "\n" + engine.install);
            host.restart();
            return host;
        } catch (IOException | AssertionError e) {
            host.close();
            throw e;
        }
    }

    /**
     * Adds {@link Imitations#IMAGE}, to Docker and as {@code /srv/image}, and gives the GPUs nodes that engines deny by
     * default.
     */
    public ProofHost withProbe(Path work) throws IOException {
        sh("""
                rm /dev/nvidia0 /dev/nvidia1; mknod -m 666 /dev/nvidia0 c 7 0; mknod -m 666 /dev/nvidia1 c 7 128
                mkdir -p /srv/image; tar -xOf %1$s layer.tar | tar -xC /srv/image
                ! command -v docker || docker load -i %1$s
                """.formatted(Imitations.image(work.resolve("image"))));
        return this;
    }

    public Exec run(String script) throws IOException {
        return runLocked("--shared", script);
    }

    /** With {@code --close}, a daemon that the script starts does not keep the lock. */
    private Exec runLocked(String mode, String script) throws IOException {
        long init = namespaces.children().findFirst().orElseThrow().pid();
        return Exec.run(
                "flock",
                mode,
                "--close",
                CGROUPS_LOCK,
                "nsenter",
                "--target",
                init,
                "--mount",
                "--net",
                "--pid",
                "bash",
                "-euc",
                FUNCTIONS + script);
    }

    public String sh(String script) throws IOException {
        return run(script).requireSuccess();
    }

    public void restart() throws IOException {
        sh(engine.restart);
    }

    /** Runs setup as someone without systemd does, who restarts the engine by hand. */
    ProofHost setUp(String options) throws IOException {
        sh("cdi setup " + options);
        restart();
        return this;
    }

    /** Lists the engine's containers and images, temporary files, mounts, cgroups, and probes that still run. */
    String leftovers() throws IOException {
        return runLocked("--exclusive", engine.contents + """

                find /var/tmp -mindepth 1 -maxdepth 1
                find /sys/fs/cgroup -maxdepth 2 -name 'cdigen-proof*'
                grep cdigen-proof /proc/self/mountinfo || :
                grep -lx probe /proc/[0-9]*/comm 2>/dev/null || :
                """).requireSuccess();
    }

    @Override
    public void close() {
        namespaces.destroyForcibly().onExit().join();
    }
}
