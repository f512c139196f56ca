package dev.cdigen.cli;

import static org.junit.jupiter.api.Assertions.assertAll;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.cli.vm.Imitations;
import dev.cdigen.testing.Exec;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The ways in which published recipes ask for a GPU, under real Docker, Compose, ctr and podman after {@code cdi setup}.
 * The driver is an imitation. So is NVIDIA's toolkit, in a package that real dpkg or rpm installs and removes.
 */
class DropInIT {
    private static final String BOTH = "gpu0=open gpu1=open driver=570.86.15";
    private static final String FIRST = "gpu0=open gpu1=denied driver=570.86.15";
    private static final String SECOND = "gpu0=denied gpu1=open driver=570.86.15";
    private static final String NONE = "gpu0=denied gpu1=denied driver=none";

    private static final String FUNCTIONS = "image=" + Imitations.IMAGE + "\n" + """
            run() { docker run --rm --network none "$@" $image /probe once; }
            report() { docker exec "$1" /probe once; }
            """;

    /** Builds the files of version $1 of the toolkit in /srv/$1. Its runtime and hooks give no GPU. */
    private static final String TOOLKIT = """
            files() {
              mkdir -p /srv/$1/usr/bin /srv/$1/usr/share/containers/oci/hooks.d; cd /srv/$1/usr
              printf '#!/bin/sh\\n# %s\\nexec runc "$@"\\n' $1 >bin/nvidia-container-runtime
              for name in container-runtime-hook container-cli cdi-hook; do printf '#!/bin/sh\\n# %s\\n' $1 >bin/nvidia-$name; done
              chmod +x bin/*
              echo '{"version": "1.0.0", "hook": {"path": "/usr/bin/nvidia-container-runtime-hook"}, "when": {"always": true}}' \\
                >share/containers/oci/hooks.d/oci-nvidia-hook.json
            }
            dpkg_install() {
              files $1; mkdir -p /srv/$1/DEBIAN
              printf 'Package: toolkit\\nVersion: %s\\nArchitecture: all\\nMaintainer: a\\nDescription: b\\n' $1 >/srv/$1/DEBIAN/control
              dpkg-deb -b /srv/$1 /srv/toolkit.deb; dpkg -i /srv/toolkit.deb
            }
            dpkg_remove() { dpkg --purge toolkit; }
            rpm_install() {
              files $1
              printf '%s\\n' 'Name: toolkit' "Version: $1" 'Release: 1' 'Summary: a' 'License: b' 'BuildArch: noarch' \\
                %description %install "cp -a /srv/$1/usr %{buildroot}" %files '/usr/bin/*' '/usr/share/containers/oci/hooks.d/*' >/srv/spec
              rpmbuild --quiet -bb -D '_rpmdir /srv' /srv/spec
              rpm --dbpath /var/lib/rpm -U --nodeps /srv/noarch/toolkit-$1-1.noarch.rpm
            }
            rpm_remove() { rpm --dbpath /var/lib/rpm -e toolkit; }
            owners() { for name in runtime runtime-hook; do grep -aom1 'cdigen-runtime-settings\\|^# [0-9]' /usr/bin/nvidia-container-$name; done; }
            """;

    private static final String OURS = "cdigen-runtime-settings\ncdigen-runtime-settings\n";

    /** By the recipes that ask so. */
    private static final Map<String, List<String>> WAYS = Map.ofEntries(
            Map.entry("Ollama, NGC PyTorch, Frigate, GitLab runner", List.of("run --gpus all", BOTH)),
            Map.entry(
                    "a count",
                    List.of(
                            "run --gpus 1 --read-only --user 1000 --tmpfs /tmp",
                            "gpu0=open gpu1=broken driver=570.86.15")),
            Map.entry("a device", List.of("run --gpus device=1", SECOND)),
            Map.entry("Jellyfin, vLLM", List.of("run --runtime nvidia --gpus all", BOTH)),
            Map.entry("Plex", List.of("run --runtime nvidia -e NVIDIA_VISIBLE_DEVICES=0", FIRST)),
            Map.entry("Frigate on a Jetson, jetson-containers", List.of("run --runtime nvidia", BOTH)),
            Map.entry("Nomad", List.of("run --runtime nvidia -e NVIDIA_VISIBLE_DEVICES=GPU-00000001", SECOND)),
            Map.entry(
                    "Dev Containers",
                    List.of(
                            "docker info -f '{{.Runtimes.nvidia}}' | grep -q nvidia-container-runtime && run --gpus all",
                            BOTH)),
            Map.entry(
                    "Immich",
                    List.of(
                            compose(
                                    "deploy: {resources: {reservations: {devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]}}}"),
                            FIRST)),
            Map.entry("Compose by runtime", List.of(compose("runtime: nvidia"), BOTH)),
            Map.entry("kind", List.of("run -v /dev/null:/var/run/nvidia-container-devices/1", SECOND)),
            Map.entry("a CDI name", List.of("run --device nvidia.com/gpu=0", FIRST)),
            Map.entry(
                    "ctr",
                    List.of(
                            "ctr -a /run/docker/containerd/containerd.sock run --rm --gpus 1 --rootfs /srv/image c /probe once",
                            SECOND)),
            Map.entry("void", List.of("run --runtime nvidia -e NVIDIA_VISIBLE_DEVICES=void", NONE)),
            Map.entry("nothing", List.of("run", NONE)));

    @TempDir
    Path work;

    private static String compose(String setting) {
        return """
                echo "services: {a: {image: '$image', command: [/probe, once], network_mode: none, %s}}" >/srv/compose.yaml
                docker compose -f /srv/compose.yaml run --rm -T a""".formatted(setting);
    }

    private ProofHost host(ProofHost.Engine engine) throws IOException {
        return ProofHost.with(engine, work).withProbe(work);
    }

    private static String sh(ProofHost host, String script) throws IOException {
        return host.sh(FUNCTIONS + TOOLKIT + script);
    }

    private static void assertEveryWayWorks(ProofHost host) {
        assertAll(WAYS.entrySet().stream()
                .map(way -> () -> assertEquals(
                        way.getValue().get(1), sh(host, way.getValue().get(0)).strip(), way.getKey())));
    }

    @ParameterizedTest
    @EnumSource(names = {"DOCKER", "DOCKER_28"})
    void onANewHost(ProofHost.Engine docker) throws IOException {
        try (ProofHost host = host(docker)) {
            sh(host, "docker create --name earlier --network none --gpus all $image /probe once");

            host.setUp("");

            assertEveryWayWorks(host);
            assertEquals(BOTH + "\n", sh(host, "docker start -a earlier"));
            Exec unknown = host.run(FUNCTIONS + "run --gpus device=7");
            assertTrue(unknown.exitCode() != 0 && unknown.err().contains("cdigen-runtime"), unknown.toString());

            sh(
                    host,
                    "docker run -d --name named --network none --runtime nvidia $image; docker run -d --name flag --network none --gpus 1 $image");
            Exec refused = host.run("cdi setup --undo");
            assertTrue(refused.exitCode() == 1 && refused.err().contains("without it: named;"), refused.toString());
            sh(
                    host,
                    "docker rm -f named; cdi setup --undo; docker stop flag; ! ls /usr/bin/nvidia-container* /usr/local/sbin/runc");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"DOCKER", "DOCKER_28"})
    void acrossATakeOverWithNoRestart(ProofHost.Engine docker) throws IOException {
        try (ProofHost host = host(docker)) {
            sh(host, """
                    dpkg_install 1
                    mkdir -p /etc/docker
                    echo '{"runtimes": {"nvidia": {"path": "nvidia-container-runtime"}}}' >/etc/docker/daemon.json
                    """);
            host.setUp("");
            String config = sh(host, """
                    docker run -d --name named --network none --runtime nvidia $image >/dev/null
                    docker run -d --name flag --network none --gpus device=1 $image >/dev/null
                    cat /etc/docker/daemon.json
                    """);

            Exec takeOver = host.run("cdi setup --take-over");
            assertFalse(takeOver.requireSuccess().contains("restart"), takeOver.out());
            assertTrue(
                    takeOver.err().contains(sh(host, "docker ps -qf name=flag").strip()), takeOver.err());
            assertEquals(config + OURS, sh(host, "dpkg_remove >/dev/null; cat /etc/docker/daemon.json; owners"));

            assertEquals(
                    List.of(NONE, NONE, BOTH, SECOND),
                    sh(
                                    host,
                                    "report named; report flag; docker restart named flag >/dev/null; report named; report flag")
                            .lines()
                            .toList());
            assertEveryWayWorks(host);
            sh(
                    host,
                    "docker stop named; dpkg_install 2; docker start named; cdi setup --undo; report named; docker stop named");
            assertEquals("# 2\n# 2\n", sh(host, "owners; dpkg --verify toolkit; dpkg-divert --list '*nvidia*'"));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"dpkg", "rpm"})
    void podmanKeepsItsRuntimeThroughAnUpgradeAndARemoval(String manager) throws IOException {
        try (ProofHost host = host(ProofHost.Engine.PODMAN_4)) {
            sh(host, manager + """
                    _install 1
                    printf '[engine.runtimes]\\nnvidia = ["/usr/bin/nvidia-container-runtime"]\\n' >>/etc/containers/containers.conf
                    podman --runtime nvidia create --name old --network none -e NVIDIA_VISIBLE_DEVICES=1 --rootfs /srv/image /probe once
                    cdi setup --take-over
                    """);

            assertEquals(
                    OURS,
                    sh(
                            host,
                            manager
                                    + "_install 2 >&2; owners; ls /usr/share/containers/oci/hooks.d | grep -x '.*json' || :"));
            assertEquals(OURS, sh(host, manager + "_remove >&2; owners"));
            assertEquals(SECOND + "\n", sh(host, "podman start -a old"));
        }
    }

    @Test
    void podmanGetsTheNameOnANewHostAndKeepsItWhileAContainerHasIt() throws IOException {
        try (ProofHost host = host(ProofHost.Engine.PODMAN_4)) {
            // With that variable, podman reads no drop-in.
            String plainly = "unset CONTAINERS_CONF; ";
            String run = plainly
                    + "podman --runtime nvidia run --cap-add MKNOD --name a --network none -e NVIDIA_VISIBLE_DEVICES=0 --rootfs /srv/image /probe once";
            sh(host, plainly + "sed -i 's,/var/lib/containers,&/storage,' /etc/containers/storage.conf; cdi setup");

            assertEquals(FIRST + "\n", sh(host, run));
            Exec refused = host.run("cdi setup --undo");
            assertTrue(refused.err().contains("without it: a;"), refused.toString());
            sh(host, plainly + "podman rm a; cdi setup --undo");
        }
    }

    @Test
    void aStoppedContainerKeepsTheHookThatItsStoredConfigNames() throws IOException {
        try (ProofHost host = host(ProofHost.Engine.CONTAINERD_2)) {
            sh(host, """
                    dpkg_install 1
                    cdi generate --loader hooks --output /etc/cdi/nvidia.json
                    ctr container create --device nvidia.com/gpu=0 --rootfs /srv/image stored /probe once
                    cdi setup --take-over
                    dpkg_remove
                    """);

            assertTrue(sh(host, "ctr task start stored").startsWith("gpu0=open"));
            sh(host, "cdi setup --undo; ! ls /usr/bin/nvidia-c*");
        }
    }
}
