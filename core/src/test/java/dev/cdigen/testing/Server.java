package dev.cdigen.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** An imitation host with two GPUs and systemd, to which a test adds what setup is to find. */
public record Server(FakeHost files) {
    public static final String DAEMON_JSON = "/etc/docker/daemon.json";
    public static final String NVIDIAS_SPEC = "/run/cdi/nvidia.yaml";

    /** As {@code nvidia-ctk runtime configure --set-as-default} leaves it. */
    public static final String NVIDIA_AS_DEFAULT = """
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

    public static final String OTHER_SPEC = """
            cdiVersion: 0.5.0
            kind: nvidia.com/gpu
            devices:
              - name: all
                containerEdits:
                  env: [MADE_BY=nvidia-ctk]
            """;

    public static Server in(Path scratch) throws IOException {
        return on(FakeHost.in(Files.createTempDirectory(scratch, "host")));
    }

    public static Server inMemory() throws IOException {
        return on(FakeHost.create());
    }

    private static Server on(FakeHost empty) throws IOException {
        FakeHost host = Hosts.debian(empty);
        return new Server(Hosts.gpu(host, "NVIDIA RTX A4000", "0000:5e:00.0", 1)
                .directory("/run")
                .link("/var/run", "../run")
                .directory("/etc/systemd/system")
                .script("/usr/bin/runc", "#!/bin/sh\n")
                .file("/var/lib/dpkg/status", ""));
    }

    /** Unpacks as much of the archive as setup reads, with the project's real units. */
    public Server withArchive(String home) throws IOException {
        Path packaging = Project.ROOT.resolve("cli/packaging");
        for (String directory : List.of("generator", "systemd", "tmpfiles", "udev")) {
            try (Stream<Path> units = Files.list(packaging.resolve(directory))) {
                for (Path unit : units.toList()) {
                    files.file(home + "/share/cdigen/" + packaging.relativize(unit), Files.readString(unit));
                }
            }
        }
        files.script(home + "/bin/cdi", "#!/bin/sh\n");
        return this;
    }

    public Server withCdi() throws IOException {
        withArchive("/opt/cdigen").files.link("/usr/local/bin/cdi", "../../../opt/cdigen/bin/cdi");
        return this;
    }

    public Server withDocker(String release) throws IOException {
        return withPackage("docker.io", release, "dockerd");
    }

    public Server withPodman(String release) throws IOException {
        return withPackage("podman", release, "podman");
    }

    public Server withContainerd(String release, String config) throws IOException {
        files.file("/etc/containerd/config.toml", config).script("/usr/bin/containerd-shim-runc-v2", "#!/bin/sh\n");
        return withPackage("containerd", release, "containerd");
    }

    public Server withToolkit() {
        files.script("/usr/bin/nvidia-container-runtime", "#!/bin/sh\n").file(NVIDIAS_SPEC, OTHER_SPEC);
        return this;
    }

    public Server with(String path, String text) {
        files.file(path, text);
        return this;
    }

    public Path local(String path) {
        return files.root().resolve(path.substring(1));
    }

    public String text(String path) throws IOException {
        return Files.readString(local(path));
    }

    public boolean has(String path) {
        return Files.exists(local(path), LinkOption.NOFOLLOW_LINKS);
    }

    /** Returns each file's mode and checksum, each link's text, and each directory. */
    public SortedMap<String, String> state() throws IOException {
        SortedMap<String, String> state = new TreeMap<>();
        try (Stream<Path> tree = Files.walk(files.root())) {
            for (Path entry : tree.toList()) {
                state.put("/" + files.root().relativize(entry), describe(entry));
            }
        }
        return state;
    }

    /** Returns the entries of a state that are not in an earlier one, or no longer as they were. */
    public static List<String> differences(Map<String, String> before, Map<String, String> after) {
        return Stream.concat(before.keySet().stream(), after.keySet().stream())
                .filter(path -> !Objects.equals(before.get(path), after.get(path)))
                .distinct()
                .sorted()
                .toList();
    }

    private static String describe(Path entry) throws IOException {
        if (Files.isSymbolicLink(entry)) {
            return "-> " + Files.readSymbolicLink(entry);
        }
        if (!Files.isRegularFile(entry)) {
            return Files.isDirectory(entry) ? "directory" : "node";
        }
        return PosixFilePermissions.toString(Files.getPosixFilePermissions(entry)) + " "
                + Arrays.hashCode(Files.readAllBytes(entry));
    }

    private Server withPackage(String name, String release, String program) throws IOException {
        String entry = "Package: %s\nStatus: install ok installed\nVersion: %s\n\n".formatted(name, release);
        files.script("/usr/bin/" + program, "#!/bin/sh\n");
        return with("/var/lib/dpkg/status", entry + text("/var/lib/dpkg/status"));
    }
}
