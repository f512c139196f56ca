package dev.cdigen.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Installs imitation engines on a host, as Debian's packages would, and reads back what is there. */
public final class EngineHosts {
    public static final String DAEMON_JSON = "/etc/docker/daemon.json";
    public static final String NVIDIA_RUNTIME = "/usr/bin/nvidia-container-runtime";
    public static final String K3S_CONFIG = "/var/lib/rancher/k3s/agent/etc/containerd/config.toml";

    /** What {@code nvidia-ctk runtime configure --set-as-default} leaves. */
    public static final String DOCKER_UNDER_NVIDIA = """
            {
                "default-runtime": "nvidia",
                "runtimes": {
                    "nvidia": {
                        "args": [],
                        "path": "nvidia-container-runtime"
                    }
                }
            }
            """;

    private static final String DPKG = "/var/lib/dpkg/status";

    private EngineHosts() {}

    public static FakeHost docker(FakeHost host, String release) throws IOException {
        return packaged(host, "docker-ce", "5:" + release + "-1~debian.12~bookworm", "/usr/bin/dockerd");
    }

    public static FakeHost podman(FakeHost host, String release) throws IOException {
        return packaged(host, "podman", release + "+ds1-8", "/usr/bin/podman");
    }

    public static FakeHost containerd(FakeHost host, String release) throws IOException {
        return packaged(host, "containerd.io", release + "-1", "/usr/bin/containerd")
                .script("/usr/bin/containerd-shim-runc-v2", "");
    }

    public static FakeHost dockerSnap(FakeHost host, String release) {
        return host.link("/snap/docker/current", "3377")
                .script("/snap/docker/3377/bin/dockerd", "")
                .script("/snap/docker/3377/usr/bin/nvidia-cdi-hook", "")
                .file("/snap/docker/3377/meta/snap.yaml", "name: docker\nversion: '" + release + "'\n")
                .link("/var/snap/docker/current", "3377")
                .file("/var/snap/docker/3377/config/daemon.json", "{\n    \"log-level\":        \"error\"\n}\n")
                .file("/var/snap/docker/3377/etc/cdi/nvidia.yaml", "");
    }

    /** Adds the user alice, who has run podman. */
    public static FakeHost rootlessPodman(FakeHost host) throws IOException {
        return alice(host).directory("/home/alice/.local/share/containers/storage");
    }

    /** Adds the user alice, with the unit that Docker's setup tool writes. */
    public static FakeHost rootlessDocker(FakeHost host) throws IOException {
        return alice(host)
                .file(
                        "/home/alice/.config/systemd/user/docker.service",
                        "[Service]\nEnvironment=PATH=/usr/bin:/sbin\nExecStart=/usr/bin/dockerd-rootless.sh\n");
    }

    public static String text(FakeHost host, String path) throws IOException {
        return Files.readString(host.root().resolve(path.substring(1)));
    }

    /** Returns every path on the host, with the text of each file. */
    public static Map<String, String> everything(FakeHost host) throws IOException {
        Map<String, String> all = new TreeMap<>();
        try (Stream<Path> paths = Files.walk(host.root())) {
            for (Path path : paths.toList()) {
                all.put(path.toString(), Files.isRegularFile(path) ? Files.readString(path) : "");
            }
        }
        return all;
    }

    /** In memory, a new directory is one that others cannot enter. */
    private static FakeHost alice(FakeHost host) throws IOException {
        Path specs = host.root().resolve("etc/cdi");
        if (Files.isDirectory(specs)) {
            Files.setPosixFilePermissions(specs, PosixFilePermissions.fromString("rwxr-xr-x"));
        }
        return host.file("/etc/passwd", "root:x:0:0::/root:/bin/sh\nalice:x:1000:1000:Alice,,,:/home/alice:/bin/sh\n");
    }

    private static FakeHost packaged(FakeHost host, String name, String version, String program) throws IOException {
        String others = Files.exists(host.root().resolve(DPKG.substring(1))) ? text(host, DPKG) : "";
        return host.script(program, "")
                .script("/usr/bin/runc", "")
                .file(
                        DPKG,
                        others + "Package: " + name + "\nStatus: install ok installed\nArchitecture: amd64\nVersion: "
                                + version + "\n\n");
    }
}
