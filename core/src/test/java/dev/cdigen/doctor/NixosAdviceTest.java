package dev.cdigen.doctor;

import static dev.cdigen.doctor.Clinic.only;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.finding.Finding;
import dev.cdigen.internal.host.FileStatus;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Hosts;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** On NixOS, which refuses a set-up, every fix goes through the module. */
class NixosAdviceTest {
    private static final String UNIT = "/etc/systemd/system/cdigen.service";
    private static final String SWITCH = " in your configuration: nixos-rebuild switch";

    private final FakeHost host = Hosts.nixos(FakeHost.create()).file("/etc/NIXOS", "");

    @Test
    void aMissingSpecNeedsTheModuleOrItsService() throws IOException {
        assertAdvises("services.cdigen.enable = true" + SWITCH, only("spec-missing", Doctor.on(host)));
        assertAdvises(": systemctl restart cdigen", only("spec-missing", Doctor.on(host.file(UNIT, ""))));
    }

    @Test
    void aStaleSpecNeedsTheService() throws IOException {
        Clinic.withOurSpec(host).file(UNIT, "").remove("/dev/nvidia-uvm-tools");

        List<Finding> stale = Doctor.on(host).examine().findings().stream()
                .filter(finding -> finding.message().contains("/dev/nvidia-uvm-tools"))
                .toList();

        assertEquals(1, stale.size(), stale::toString);
        assertAdvises(": systemctl restart cdigen", stale.get(0));
    }

    @Test
    void aMissingPluginNeedsItsOption() throws IOException {
        Clinic.withOurSpec(host)
                .file(UNIT, "")
                .special("/var/lib/kubelet/device-plugins/kubelet.sock", FileStatus.of(FileStatus.Type.SOCKET, 0755));

        assertAdvises(
                "services.cdigen.devicePlugin.enable = true" + SWITCH, only("plugin-unregistered", Doctor.on(host)));
    }

    private static void assertAdvises(String expected, Finding finding) {
        assertTrue(finding.fix().contains(expected), finding::toString);
    }
}
