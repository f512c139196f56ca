package dev.cdigen.doctor;

import static dev.cdigen.doctor.Clinic.ANEW;
import static dev.cdigen.doctor.Clinic.SPEC;
import static dev.cdigen.doctor.Clinic.alarmCodes;
import static dev.cdigen.doctor.Clinic.alarms;
import static dev.cdigen.doctor.Clinic.desktop;
import static dev.cdigen.doctor.Clinic.install;
import static dev.cdigen.doctor.Clinic.only;
import static dev.cdigen.doctor.Clinic.withOurSpec;
import static dev.cdigen.internal.finding.Mentions.inJava;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.finding.Job;
import dev.cdigen.finding.Option;
import dev.cdigen.host.Host;
import dev.cdigen.internal.host.FileStatus;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Hosts;
import dev.cdigen.testing.Outcome;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HarmlessAdviceTest {
    private static final String SMI = "/usr/bin/nvidia-smi";
    private static final String THIRD = "0000:52:00.0";

    private static FakeHost fourGpus() {
        FakeHost host = desktop();
        for (int minor = 1; minor < 4; minor++) {
            Hosts.gpu(host, "NVIDIA H100", "0000:5" + minor + ":00.0", minor);
        }
        return host;
    }

    private static FakeHost offering(FakeHost host, String... ids) throws IOException {
        return install(
                host,
                Outcome.of(host, DiscoverOptions.defaults().withDeviceIds(List.of(ids)))
                        .spec());
    }

    private static boolean advisesAJob(Host host) throws IOException {
        return Doctor.on(host).examine().findings().toString().contains(Job.GENERATE.toString());
    }

    @Test
    void specOfTheFirstGpusIsAChoiceWhichNoAdviceWidens() throws IOException {
        FakeHost host = offering(fourGpus(), "0", "1");
        assertEquals(List.of(), alarms(host));
        assertFalse(advisesAJob(host));

        assertEquals(
                ANEW
                        + inJava(Job.GENERATE.with(
                                Option.DEVICE_IDS.with("0"), Option.DEVICE_IDS.with("1"), Option.OUTPUT.with(SPEC))),
                only("spec-stale", Doctor.on(host.remove(SMI))).fix());
    }

    @Test
    void adviceFollowsTheChosenGpuToItsNewIndex() throws IOException {
        FakeHost host = Hosts.gpu(offering(fourGpus(), "0"), "NVIDIA L4", "0000:02:00.0", 4);

        assertEquals(
                ANEW + inJava(Job.GENERATE.with(Option.DEVICE_IDS.with("1"), Option.OUTPUT.with(SPEC))),
                only("spec-stale", Doctor.on(host)).fix());
    }

    @Test
    void adviceKeepsToTheChosenMigInstance() throws IOException {
        FakeHost host = offering(Hosts.multiGpuMig(FakeHost.create()), "2:1").remove(SMI);

        assertEquals(
                ANEW + inJava(Job.GENERATE.with(Option.DEVICE_IDS.with("2:1"), Option.OUTPUT.with(SPEC))),
                only("spec-stale", Doctor.on(host)).fix());
    }

    @ParameterizedTest
    @ValueSource(strings = {"all", "1 2"})
    void gpuThatIsGoneIsNoReasonForANewSpec(String ids) throws IOException {
        FakeHost host = offering(fourGpus(), ids.split(" ", -1))
                .remove("/proc/driver/nvidia/gpus/" + THIRD)
                .remove("/dev/nvidia2");

        assertEquals(List.of("gpu-missing"), alarmCodes(Doctor.on(host)));
        assertEquals(3, Doctor.on(host).examine().gpuCount());
        assertFalse(advisesAJob(host.remove(SMI)));
    }

    @Test
    void boardWhoseListsNameASecondNodeHasLostNothing() throws IOException {
        FakeHost host = Clinic.thor().node("/dev/nvidia1").file(Hosts.LISTS + "/more.csv", "dev, /dev/nvidia1\n");

        assertEquals(List.of(), alarms(withOurSpec(host)));
    }

    @Test
    void gpuWithoutALinkHasFallenOffTheBusUnlessItSleeps() throws IOException {
        String device = "/sys/bus/pci/devices/" + THIRD;
        FakeHost host = withOurSpec(fourGpus()).file(device + "/current_link_width", "63\n");

        assertEquals(List.of(), alarms(host.file(device + "/power/runtime_status", "suspended\n")));
        assertEquals(
                List.of("gpu-missing: this GPU has fallen off the bus"),
                alarms(host.file(device + "/power/runtime_status", "active\n")));
    }

    @ParameterizedTest
    @ValueSource(strings = {"nvidia-fabricmanager", "nvidia-persistenced"})
    void socketThatIsGoneIsCuredByItsService(String service) throws IOException {
        String socket = "/run/" + service + "/socket";
        FakeHost host = withOurSpec(desktop().special(socket, FileStatus.of(FileStatus.Type.SOCKET, 0777)))
                .remove(socket);

        assertEquals(
                "start it: systemctl start " + service,
                only("service-stopped", Doctor.on(host)).fix());
        assertFalse(advisesAJob(host));
    }
}
