package dev.cdigen.internal.runtime;

import static dev.cdigen.internal.runtime.Installation.meaning;
import static java.util.Objects.requireNonNull;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import dev.cdigen.internal.oci.Catalog;
import dev.cdigen.spec.ContainerEdits;
import dev.cdigen.spec.Device;
import dev.cdigen.spec.DeviceNode;
import dev.cdigen.spec.Spec;
import dev.cdigen.spec.SpecFormat;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Golden;
import dev.cdigen.testing.Hosts;
import dev.cdigen.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RuntimeTableTest {
    static final Path KEPT = Project.ROOT.resolve("core/src/test/resources/runtime-v1");

    private final FakeHost host = FakeHost.create();

    @Test
    void writesVersion1() throws IOException {
        host.file("/etc/cdi/nvidia.json", Files.readString(KEPT.resolve("spec.json")));
        assertEquals(Files.readString(KEPT.resolve("table")), text());
    }

    @Test
    void changesExactlyWhenWhatAnEngineResolvesDoes() throws IOException {
        spec("/etc/cdi/a.json", "nvidia.com/gpu", device("0", "/dev/nvidia0"));
        String before = text();
        host.file("/etc/cdi/broken.json", "{");
        assertEquals(before, text());
        spec("/var/run/cdi/a.json", "nvidia.com/gpu", device("0", "/dev/nvidia1"));
        assertNotEquals(before, text());
    }

    @Test
    void takesGpusOfAnotherKindButNotManagementOrOtherDevices() throws IOException {
        spec("/etc/cdi/a.json", "a.com/serial", device("0", "/dev/ttyS0"));
        spec("/etc/cdi/b.json", "management.nvidia.com/gpu", device("all", "/dev/nvidia0"));
        assertFalse(names().containsKey("all"));

        spec("/etc/cdi/c.json", "z.com/card", device("gpu0", "/dev/nvidia0"));
        assertSameDevice("z.com/card=gpu0", "all");
        assertSameDevice("z.com/card=gpu0", "0");
    }

    @Test
    void numbersUuidsInTheOrderOfTheBus() throws IOException {
        Hosts.gpu(Hosts.gpu(host, "H100", "0000:01:00.0", 1), "H100", "0000:02:00.0", 0);
        spec(
                "/etc/cdi/a.json",
                "nvidia.com/gpu",
                device(Hosts.uuid(0), "/dev/nvidia0"),
                device(Hosts.uuid(1), "/dev/nvidia1"));

        assertSameDevice(Hosts.uuid(1), "0");
        assertSameDevice(Hosts.uuid(0), "1");
    }

    @Test
    void findsAnIndexsUuidByItsNode() throws IOException {
        Hosts.gpu(Hosts.gpu(host, "H100", "0000:01:00.0", 1), "H100", "0000:02:00.0", 0);
        spec("/etc/cdi/a.json", "nvidia.com/gpu", device("0", "/dev/nvidia1"), device("1", "/dev/nvidia0"));

        assertSameDevice("0", Hosts.uuid(1));
        assertSameDevice("1", Hosts.uuid(0));
    }

    @ParameterizedTest
    @CsvSource({"wsl, true", "jetson-orin, true", "h100, false"})
    void anyNameMeansTheGpuOnlyWhereSpecsCannotTellThemApart(String name, boolean any) throws IOException {
        host.file("/etc/cdi/nvidia.json", Files.readString(Golden.DIRECTORY.resolve(name + "/mounts.json")));
        Object others = ((Map<?, ?>) meaning(text())).get("otherGpus");

        if (any) {
            assertEquals(requireNonNull(names().get("0")), others);
        } else {
            assertNull(others);
        }
    }

    private void assertSameDevice(String name, String other) throws IOException {
        assertEquals(requireNonNull(names().get(name), name), names().get(other));
    }

    private Map<?, ?> names() throws IOException {
        return (Map<?, ?>) requireNonNull(((Map<?, ?>) meaning(text())).get("names"));
    }

    private String text() throws IOException {
        return RuntimeTable.text(host, Catalog.USUAL_DIRECTORIES);
    }

    private void spec(String file, String kind, Device... devices) {
        Spec.Builder spec = Spec.builder(kind);
        for (Device device : devices) {
            spec.addDevice(device);
        }
        host.file(file, spec.build().text(SpecFormat.JSON));
    }

    private static Device device(String name, String node) {
        return Device.of(
                name,
                ContainerEdits.builder()
                        .addDeviceNode(DeviceNode.builder(node).build())
                        .build());
    }
}
