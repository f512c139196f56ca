package dev.cdigen.containerd;

import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Finding;
import dev.cdigen.internal.containerd.ConfigTree;
import dev.cdigen.internal.containerd.ContainerdChecks;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.text.ReleaseNumber;
import dev.cdigen.testing.FakeHost;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.function.Executable;

/** A host in memory with the NVIDIA runtime installed, and shorthand for its containerd config. */
public final class ConfigFixture {
    public static final String CONFIG = "/etc/containerd/config.toml";
    public static final String DROP_IN = "/etc/containerd/conf.d/nvidia.toml";
    public static final RuntimeOptions AS_DEFAULT = RuntimeOptions.defaults().withSetAsDefault(true);

    /** Eight lines. */
    public static final String NODE = """
            version = 2

            [CRI.containerd.runtimes.runc]
            runtime_type = 'SHIM'

            [CRI.containerd.runtimes.runc.options]
            SystemdCgroup = true # as the kubelet

            """;

    private final FakeHost host = FakeHost.create().script("/usr/bin/nvidia-container-runtime", "");

    public static ConfigFixture of(String config) {
        return new ConfigFixture().file(CONFIG, config);
    }

    /** Spells out {@code CRI}, {@code CRI3} and {@code SHIM}. */
    public static String toml(String shorthand) {
        return shorthand
                .replace("[CRI3", "[plugins.\"io.containerd.cri.v1.runtime\"")
                .replace("[CRI", "[plugins.\"io.containerd.grpc.v1.cri\"")
                .replace("SHIM", "io.containerd.runc.v2");
    }

    /** Returns each finding's severity, code and place, with the config's directory left out. */
    public static List<String> summary(List<Finding> findings) {
        return findings.stream()
                .map(finding -> finding.severity() + " " + finding.code() + " "
                        + finding.location().replace("/etc/containerd/", ""))
                .toList();
    }

    public static List<String> refusal(Executable work) {
        return summary(assertThrows(CdiException.class, work).findings());
    }

    public ConfigFixture file(String path, String shorthand) {
        host.file(path, toml(shorthand));
        return this;
    }

    public FakeHost host() {
        return host;
    }

    public Containerd containerd() {
        return Containerd.on(host);
    }

    public ConfigPlan configure(RuntimeOptions options) throws IOException {
        return containerd().configure(options).apply();
    }

    public List<String> remove() throws IOException {
        return summary(containerd().remove().apply().findings());
    }

    public void edit(String path, UnaryOperator<String> change) throws IOException {
        file(path, change.apply(text(path)));
    }

    public String text(String path) throws IOException {
        return Files.readString(host.root().resolve(path));
    }

    public String mode(String path) throws IOException {
        return PosixFilePermissions.toString(
                Files.getPosixFilePermissions(host.root().resolve(path)));
    }

    /** Returns the text of every file, and an empty one for every directory. */
    public Map<String, String> everything() throws IOException {
        Map<String, String> all = new TreeMap<>();
        try (Stream<Path> tree = Files.walk(host.root())) {
            for (Path path : tree.toList()) {
                all.put(path.toString(), Files.isDirectory(path) ? "" : Files.readString(path));
            }
        }
        return all;
    }

    /** Returns what the checks find, for a release or, if that is empty, for any. */
    public List<Finding> check(String release) throws IOException {
        return ContainerdChecks.run(
                new ConfigTree(Machine.of(host), HostPath.of(CONFIG), ReleaseNumber.parse(release)));
    }
}
