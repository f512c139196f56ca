package dev.cdigen.setup;

import static dev.cdigen.setup.SetupRuns.RECORD;
import static dev.cdigen.setup.SetupRuns.SPEC;
import static dev.cdigen.setup.SetupRuns.USUAL;
import static dev.cdigen.setup.SetupRuns.refresh;
import static dev.cdigen.setup.SetupRuns.setUp;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.Cdi;
import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Option;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.finding.Advice;
import dev.cdigen.spec.Device;
import dev.cdigen.spec.Spec;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Hosts;
import dev.cdigen.testing.Server;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A device's name goes on meaning the same GPU, and a GPU that was kept back stays back. */
class RightGpuTest {
    private static final List<String> BUSES = List.of("0000:3b:00.0", "0000:5e:00.0", "0000:af:00.0");

    private Server server;

    @BeforeEach
    void threeGpus() throws IOException {
        server = Server.inMemory().withCdi().withDocker("28.5.2");
        add(BUSES.get(1), 1);
        add(BUSES.get(2), 2);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aKeptBackGpuStaysBackWhenAnotherFails(boolean inTheDefaultsFile) throws IOException {
        if (inTheDefaultsFile) {
            server.with("/etc/default/cdigen", "CDIGEN_OPTIONS=--device-id 0,1\n");
        }
        SetupOptions options = inTheDefaultsFile ? USUAL : choosing("0", "1");
        setUp(server, options);
        lose(0);

        assertEquals(
                List.of("GPU 1", "GPU 2"),
                places(Code.GPU_INDEX_KEPT, refresh(server).findings()));
        assertEquals(List.of("1 /dev/nvidia1"), indices());
        setUp(server, options);
        setUp(server, options.withExpectedGpus(2));
        assertEquals(List.of("1 /dev/nvidia1"), indices());

        add(BUSES.get(0), 0);
        refresh(server);
        assertEquals(List.of("0 /dev/nvidia0", "1 /dev/nvidia1"), indices());
    }

    @Test
    void aKeptBackGpuWhoseUuidIsUnknownTakesNoFreePlace() throws IOException {
        setUp(server, choosing("0", "1"));
        lose(0);
        String information = "/proc/driver/nvidia/gpus/" + BUSES.get(2) + "/information";
        server.with(information, server.text(information).replace(Hosts.uuid(2), "GPU-????????"));
        refresh(server);

        assertEquals(List.of("1 /dev/nvidia1"), indices());
    }

    @Test
    void aJetsonsDiscreteGpusKeepTheirIndicesToo() throws IOException {
        lose(0);
        Hosts.jetsonOrin(server.files());
        setUp(server, choosing("0", "1"));
        assertTrue(server.text(SPEC).contains("/dev/nvidia1"));

        lose(1);

        assertEquals(
                List.of("GPU 2"), places(Code.GPU_INDEX_KEPT, refresh(server).findings()));
        assertFalse(server.text(SPEC).contains("/dev/nvidia2"));
        assertTrue(server.text(SPEC).contains("/dev/nvhost-ctrl-gpu"));
    }

    @Test
    void aKeptBackGpuThatTakesTheNodeOfTheOnlyChosenOneIsNotOffered() throws IOException {
        setUp(server, choosing("0"));
        server.with("/etc/default/cdigen", "CDIGEN_WAIT=0s\n");
        lose(0);
        lose(1);
        add(BUSES.get(1), 0);
        String information = "/proc/driver/nvidia/gpus/" + BUSES.get(1) + "/information";
        server.with(information, server.text(information).replace(Hosts.uuid(0), Hosts.uuid(1)));

        assertEquals(
                List.of("/proc/driver/nvidia/gpus"),
                places(Code.DRIVER_NOT_READY, refresh(server).findings()));
        assertFalse(server.text(SPEC).contains("/dev/nvidia0"));
        assertThrows(CdiException.class, () -> setUp(server, USUAL));

        add(BUSES.get(0), 0);
        server.with(information, server.text(information).replace("Minor: \t 0", "Minor: \t 1"));
        refresh(server);
        assertEquals(List.of("0 /dev/nvidia0"), indices());
    }

    @Test
    void noGpuIsOfferedOnceAllThatAreChosenHaveMigOnAndNoInstance() throws IOException {
        add(BUSES.get(1), 2);
        Hosts.gpu(server.files(), "NVIDIA A100-SXM4-80GB", BUSES.get(2), 1);
        setUp(server, choosing("2"));
        server.with("/etc/default/cdigen", "CDIGEN_WAIT=0s\n");
        FakeHost divided = server.files()
                .answeringOnDemand(
                        Hosts.MIG_LIST.replaceAll(" *MIG .*\n", ""),
                        Hosts.MIG_XML.replaceAll("(?s)<mig_device>.*</mig_device>", ""));

        SetupPlan refresh = Cdi.setup(divided).planRefresh(USUAL).apply();

        assertEquals(List.of("GPU 2"), places(Code.GPU_LEFT_OUT, refresh.findings()));
        assertEquals(
                List.of("none"),
                Spec.parse(server.text(SPEC), SPEC).devices().stream()
                        .map(Device::name)
                        .toList());
    }

    /** Pasted as it is, a reset would offer the GPUs that were kept back. */
    @Test
    void aResetIsAdvisedOnlyInWordsAndNeverAsALineToPaste() throws IOException {
        setUp(server, choosing("0", "1"));
        lose(0);
        Finding shifted = Lists.first(refresh(server).findings(), Code.GPU_INDEX_KEPT::matches)
                .orElseThrow();
        server.with(RECORD, "{");
        Finding damaged = assertThrows(CdiException.class, () -> setUp(server, USUAL))
                .findings()
                .get(0);

        for (Finding finding : List.of(shifted, damaged)) {
            assertTrue(finding.options().contains(Option.RESET), finding.toString());
            assertEquals(List.of(), Advice.of(finding).lines());
        }
    }

    @Test
    void indicesStayUntilTheOperatorCountsAnew() throws IOException {
        setUp(server, USUAL);
        lose(1);
        refresh(server);
        assertEquals(List.of("0 /dev/nvidia0", "2 /dev/nvidia2"), indices());

        setUp(server, USUAL.withExpectedGpus(2));
        assertEquals(List.of("0 /dev/nvidia0", "1 /dev/nvidia2"), indices());
    }

    @Test
    void aReplacementTakesThePlaceOfItsCardAndAnAdditionComesLast() throws IOException {
        setUp(server, USUAL);
        add(BUSES.get(1), 7);
        refresh(server);
        assertEquals(List.of("0 /dev/nvidia0", "1 /dev/nvidia7", "2 /dev/nvidia2"), indices());

        setUp(server, USUAL);
        add("0000:01:00.0", 8);
        refresh(server);
        assertEquals(List.of("0 /dev/nvidia0", "1 /dev/nvidia7", "2 /dev/nvidia2", "3 /dev/nvidia8"), indices());
    }

    @Test
    void aDiskImageOnAnotherMachineCountsFromZero() throws IOException {
        setUp(server, USUAL);
        List.of(0, 1, 2).forEach(this::lose);
        add(BUSES.get(2), 7);
        refresh(server);

        assertEquals(List.of("0 /dev/nvidia7"), indices());
    }

    @Test
    void theRecordsCopyKeepsAGpuBackAndWithoutBothNothingIsWritten() throws IOException {
        setUp(server, choosing("1"));
        server.files().remove(RECORD).remove("/run/cdi");
        refresh(server);
        assertEquals(List.of("1 /dev/nvidia1"), indices());
        setUp(server, USUAL);
        assertEquals(List.of("1 /dev/nvidia1"), indices());

        server.files().remove("/etc/cdigen").remove("/run/cdi");
        assertEquals(
                List.of(RECORD),
                places(
                        Code.SETUP_RECORD_INVALID,
                        assertThrows(CdiException.class, () -> refresh(server)).findings()));
        assertFalse(server.has(SPEC));
    }

    @Test
    void namesByTypeGoOnResolving() throws IOException {
        server.with("/etc/cdi/nvidia.yaml", specOf("gpu1"));

        assertEquals(
                List.of(), places(Code.DEVICE_NAME_LOST, setUp(server, USUAL).findings()));
        setUp(server, USUAL);
        refresh(server);
        assertTrue(Cdi.registry(server.files())
                .deviceNames()
                .containsAll(List.of("nvidia.com/gpu=gpu1", "nvidia.com/gpu=1")));
    }

    @ParameterizedTest
    @ValueSource(strings = {"/etc/cdi/site.yaml", "/run/cdi/site.yaml", SPEC})
    void thePlanNamesADeviceThatWillNoLongerResolve(String file) throws IOException {
        server.with(file, specOf("render"));

        assertEquals(
                List.of(file + ": setup replaces this spec, so containers can no longer ask for nvidia.com/gpu=render"),
                Cdi.setup(server.files()).plan(USUAL).findings().stream()
                        .filter(Code.DEVICE_NAME_LOST::matches)
                        .map(finding -> finding.location() + ": " + finding.message())
                        .toList());
    }

    private static String specOf(String device) {
        return """
                {"cdiVersion": "0.5.0", "kind": "nvidia.com/gpu", "devices": [
                  {"name": "%s", "containerEdits": {"deviceNodes": [{"path": "/dev/nvidia1"}]}},
                  {"name": "all", "containerEdits": {"deviceNodes": [{"path": "/dev/nvidia1"}]}}]}
                """.formatted(device);
    }

    private static SetupOptions choosing(String... ids) {
        return USUAL.withSpec(GenerateOptions.defaults()
                .withDiscovery(DiscoverOptions.defaults().withDeviceIds(List.of(ids))));
    }

    private static List<String> places(Code code, List<Finding> findings) {
        return findings.stream().filter(code::matches).map(Finding::location).toList();
    }

    private void add(String bus, int minor) {
        Hosts.gpu(server.files(), "NVIDIA RTX A4000", bus, minor);
    }

    private void lose(int gpu) {
        server.files().remove("/proc/driver/nvidia/gpus/" + BUSES.get(gpu)).remove("/dev/nvidia" + gpu);
    }

    /** Returns each index of the spec with its GPU's node. */
    private List<String> indices() throws IOException {
        return Spec.parse(server.text(SPEC), SPEC).devices().stream()
                .filter(device -> device.name().matches("\\d+"))
                .map(device -> device.name() + " "
                        + device.edits().deviceNodes().get(0).path())
                .toList();
    }
}
