package dev.cdigen.doctor;

import static dev.cdigen.doctor.Clinic.alarms;
import static dev.cdigen.doctor.Clinic.desktop;
import static dev.cdigen.doctor.Clinic.only;
import static dev.cdigen.doctor.Clinic.withOurSpec;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.cdigen.Cdi;
import dev.cdigen.discover.Capability;
import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.internal.host.FileStatus;
import dev.cdigen.setup.SetupOptions;
import dev.cdigen.testing.EngineHosts;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Hosts;
import dev.cdigen.testing.Outcome;
import dev.cdigen.testing.Server;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a reboot or a reloaded module breaks on a host whose spec was right. */
class AfterBootTest {
    @Test
    void nodesThatCameAfterTheSpecAreNamed() throws IOException {
        FakeHost host = Hosts.drm(withOurSpec(desktop()).node("/dev/nvidia-modeset"), "0000:3b:00.0", 0);

        assertEquals(
                "containers do not get /dev/nvidia-modeset, /dev/dri/card0, /dev/dri/renderD128, which the host has",
                only("device-node-left-out", Doctor.on(host)).message());
    }

    @Test
    void aSpecForComputeAloneLacksNoNode() throws IOException {
        FakeHost host = desktop().node("/dev/nvidia-modeset");
        DiscoverOptions compute = DiscoverOptions.defaults().withCapabilities(List.of(Capability.COMPUTE));

        assertEquals(
                List.of(), alarms(Clinic.install(host, Outcome.of(host, compute).spec())));
    }

    @Test
    void aFurtherSpecThatIsDueIsNamedUntilARefresh() throws IOException {
        FakeHost host = Server.inMemory().withCdi().withPodman("5.8.2").files();
        Cdi.setup(host).plan(SetupOptions.defaults()).apply();
        host.node("/dev/infiniband/uverbs0");

        assertEquals(List.of("/run/cdi"), places(Code.DEVICE_NODE_LEFT_OUT, host));
        Cdi.setup(host).planRefresh(SetupOptions.defaults()).apply();
        assertEquals(List.of(), places(Code.DEVICE_NODE_LEFT_OUT, host));
    }

    @Test
    void aNodeOfAModuleThatWasLoadedAgainIsNamed() throws IOException {
        FakeHost host = withOurSpec(desktop())
                .special("/dev/nvidia0", node(195, 0))
                .special("/dev/nvidiactl", node(195, 255))
                .special("/dev/nvidia-uvm", node(509, 0))
                .special("/dev/nvidia-uvm-tools", node(511, 1))
                .file("/proc/devices", "Character devices:\n  1 mem\n195 nvidia\n195 nvidiactl\n511 nvidia-uvm\n");

        assertEquals(
                List.of("device-node-unusable: this node has the numbers 509:0, and the driver now uses 511:0"),
                alarms(host));
    }

    @ParameterizedTest
    @CsvSource({
        "28.1.1, always, cdi, true",
        "26.1.5, unless-stopped, cdi, true",
        "28.2.0, always, cdi, false",
        "28.1.1, no, cdi, false",
        "28.1.1, always, nvidia, false"
    })
    void aContainerThatDockerWillNotRestartIsNamed(String release, String policy, String driver, boolean named)
            throws IOException {
        FakeHost host = EngineHosts.docker(withOurSpec(desktop()), release)
                .file(EngineHosts.DAEMON_JSON, "{\"data-root\": \"/ssd\", \"features\": {\"cdi\": true}}")
                .file("/ssd/containers/0b/hostconfig.json", "{\"DeviceRequests\": null}")
                .file("/ssd/containers/0a/config.v2.json", "{\"Name\": \"/ollama\"}")
                .file("/ssd/containers/0a/hostconfig.json", """
                        {"RestartPolicy": {"Name": "%s"}, "DeviceRequests": [{"Driver": "%s"}]}
                        """.formatted(policy, driver));

        assertEquals(named ? List.of("container ollama") : List.of(), places(Code.NOT_SET_UP_FOR_BOOT, host));
    }

    private static FileStatus node(int major, int minor) {
        return new FileStatus(FileStatus.Type.CHAR, 0666, 0, 0, "", major, minor);
    }

    private static List<String> places(Code code, FakeHost host) throws IOException {
        return Doctor.on(host).examine().findings().stream()
                .filter(code::matches)
                .map(Finding::location)
                .toList();
    }
}
