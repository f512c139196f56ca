package dev.cdigen.registry;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.cdigen.finding.CdiException;
import dev.cdigen.internal.host.FileStatus;
import dev.cdigen.testing.FakeHost;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class RegistryTest {
    private final FakeHost host = FakeHost.create();

    @Test
    void aHostWithoutSpecDirectoriesHasNoDevicesAndNoFindings() {
        Registry registry = Registry.read(host);

        assertEquals(List.of(), registry.deviceNames());
        assertEquals(List.of(), registry.findings());
    }

    @Test
    void aLaterDirectoryWinsDeviceByDevice() {
        host.file("/etc/cdi/a.yaml", Specs.yaml("etc", "0", "1"))
                .file("/run/cdi/a.yaml", Specs.yaml("run", "0"))
                .link("/var/run", "/run");

        Registry registry = Registry.read(host);

        assertEquals(Optional.of(Specs.defining("run", "0")), registry.specOf("example.com/gpu=0"));
        assertEquals(Optional.of("/etc/cdi/a.yaml"), registry.fileOf("example.com/gpu=1"));
        assertEquals(
                List.of("/etc/cdi/a.yaml:5: warning: engines take example.com/gpu=0 from /var/run/cdi/a.yaml instead;"
                        + " remove the file that is out of date [spec-shadowed]"),
                Specs.texts(registry.findings()));
    }

    @Test
    void twoFilesInOneDirectoryCancelOnlyTheDevicesTheyShare() {
        host.file("/etc/cdi/a.yaml", Specs.yaml("a", "0", "1")).file("/etc/cdi/b.yaml", Specs.yaml("b", "1", "2"));

        Registry registry = Registry.read(host);

        assertEquals(List.of("example.com/gpu=0", "example.com/gpu=2"), registry.deviceNames());
        assertEquals(
                List.of("/etc/cdi/a.yaml:9: error: /etc/cdi/b.yaml also defines example.com/gpu=1, so engines use"
                        + " neither; remove one of the two files [spec-conflict]"),
                Specs.texts(registry.findings()));
    }

    @Test
    void aLaterDirectoryDoesNotMendAConflict() {
        host.file("/etc/cdi/a.yaml", Specs.yaml("a", "0"))
                .link("/etc/cdi/b.yaml", "a.yaml")
                .file("/var/run/cdi/c.yaml", Specs.yaml("c", "0"));

        assertEquals(List.of(), Registry.read(host).deviceNames());
    }

    @Test
    void aDirectoryNamedTwiceDoesNotShadowItself() {
        host.file("/run/cdi/a.yaml", Specs.yaml("a", "0")).link("/var/run", "/run");

        Registry registry = Registry.read(host, List.of("/run/cdi", "/var/run/cdi"));

        assertEquals(List.of("example.com/gpu=0"), registry.deviceNames());
        assertEquals(List.of(), registry.findings());
    }

    @Test
    void filesThatEnginesSkipOrCannotLoadCostOnlyThemselves() {
        host.file("/etc/cdi/good.yaml", Specs.yaml("good", "0"))
                .file("/etc/cdi/good.yaml.bak", Specs.yaml("backup", "0"))
                .file("/etc/cdi/sub.yaml/nested.yaml", Specs.yaml("nested", "1"))
                .file("/etc/cdi/short.yml", Specs.yaml("short", "2"))
                .file("/etc/cdi/empty.json", "")
                .link("/etc/cdi/dangling.json", "/nix/store/gone")
                .special("/etc/cdi/pipe.json", FileStatus.of(FileStatus.Type.FIFO, 0644));

        Registry registry = Registry.read(host, List.of("/etc/cdi", "/etc/cdi/good.yaml"));

        assertEquals(List.of("example.com/gpu=0"), registry.deviceNames());
        assertEquals(
                List.of(
                        "spec-invalid /etc/cdi/dangling.json",
                        "spec-invalid /etc/cdi/empty.json:1",
                        "spec-invalid /etc/cdi/pipe.json",
                        "spec-ignored /etc/cdi/short.yml",
                        "io-failed /etc/cdi/good.yaml"),
                registry.findings().stream()
                        .map(finding -> finding.code() + " " + finding.location())
                        .toList());
    }

    @Test
    void anUnresolvedDeviceComesWithTheBrokenFileThatExplainsIt() {
        host.file("/etc/cdi/a.yaml", Specs.yaml("a", "0")).file("/etc/cdi/b.yaml", Specs.withEdits("env: [A]"));

        CdiException refusal = assertThrows(
                CdiException.class,
                () -> Registry.read(host).inject("{}", "config.json", List.of("example.com/gpu=gpu")));

        assertEquals(
                List.of(
                        "example.com/gpu=gpu: error: no valid spec in /etc/cdi or /var/run/cdi defines this device;"
                                + " use one of example.com/gpu=0 [device-unresolved]",
                        "/etc/cdi/b.yaml:4: error: invalid environment entry \"A\"; write NAME=value [spec-invalid]"),
                Specs.texts(refusal.findings()));
    }
}
