package dev.cdigen.doctor;

import static dev.cdigen.doctor.Clinic.alarmCodes;
import static dev.cdigen.doctor.Clinic.alarms;
import static dev.cdigen.internal.finding.Mentions.inJava;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.cdigen.Cdi;
import dev.cdigen.containerd.RuntimeOptions;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Job;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.host.FileStatus;
import dev.cdigen.testing.FakeHost;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KubeletResourceTest {
    private static final String PLUGINS = "/var/lib/kubelet/device-plugins/";
    private static final FileStatus SOCKET = FileStatus.of(FileStatus.Type.SOCKET, 0755);
    private static final String TEGRA = "\"nvidia.com/gpu\": [\"tegra::0\", \"tegra::1\"]";

    @Test
    void pluginWhoseGpusTheSpecDefinesIsHealthy() throws IOException {
        assertEquals(List.of(), alarms(node(TEGRA)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "\"nvidia.com/gpu\": null", "\"nvidia.com/gpu\": []", "\"acme.example/npu\": [\"a\"]"})
    void kubeletWithoutGpusIsReported(String resources) throws IOException {
        assertEquals(List.of("plugin-unregistered"), alarmCodes(Doctor.on(node(resources))));
    }

    @Test
    void theCureForAMissingPluginIsASetUp() throws IOException {
        List<String> fixes = Doctor.on(node("")).examine().findings().stream()
                .filter(Code.PLUGIN_UNREGISTERED::matches)
                .map(finding -> finding.fix().replaceFirst(".*?: ", ""))
                .toList();

        assertEquals(List.of(inJava(Job.SETUP.with(Option.KUBERNETES))), fixes);
    }

    @Test
    void pluginThatHasGoneIsReportedAtOnceUnlessDraHasItsPlace() throws IOException {
        FakeHost host = node(TEGRA).remove(PLUGINS + "plugin.sock");

        assertEquals(List.of("plugin-unregistered"), alarmCodes(Doctor.on(host)));
        assertEquals(List.of(), alarms(host.directory("/var/lib/kubelet/plugins/gpu.nvidia.com")));
    }

    @Test
    void nodeWhoseHandlerInjectsTheGpuNeedsNoPlugin() throws IOException {
        FakeHost host = node("").file(Clinic.CONFIG, "version = 2\n");
        Cdi.containerd(host)
                .configure(RuntimeOptions.defaults().withInjectedDevices(List.of("nvidia.com/gpu=all")))
                .apply();

        assertEquals(List.of(), alarms(host));
    }

    @Test
    void gpuThatNoSpecDefinesIsAnError() throws IOException {
        assertEquals(
                List.of("resource-without-spec: the kubelet offers GPU-1, which no spec defines"),
                alarms(node("\"nvidia.com/gpu\": [\"tegra\", \"GPU-1\"]")));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "{\"Data\": ", "[]"})
    void checkpointThatCannotBeReadRaisesNoAlarm(String text) throws IOException {
        assertEquals(List.of(), alarms(node("").file(PLUGINS + "kubelet_internal_checkpoint", text)));
    }

    private static FakeHost node(String resources) throws IOException {
        return Clinic.withOurSpec(Clinic.orin())
                .special(PLUGINS + "kubelet.sock", SOCKET)
                .special(PLUGINS + "plugin.sock", SOCKET)
                .file(
                        PLUGINS + "kubelet_internal_checkpoint",
                        "{\"Data\": {\"PodDeviceEntries\": null, \"RegisteredDevices\": {" + resources + "}}}");
    }
}
