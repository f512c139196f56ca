package dev.cdigen.doctor;

import static dev.cdigen.doctor.Clinic.SPEC;
import static dev.cdigen.doctor.Clinic.alarmCodes;
import static dev.cdigen.doctor.Clinic.alarms;
import static dev.cdigen.doctor.Clinic.desktop;
import static dev.cdigen.doctor.Clinic.install;
import static dev.cdigen.doctor.Clinic.only;
import static dev.cdigen.doctor.Clinic.withOurSpec;
import static dev.cdigen.internal.finding.Mentions.inJava;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.cdigen.discover.Capability;
import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.discover.ExtraMount;
import dev.cdigen.discover.Mode;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Job;
import dev.cdigen.finding.Option;
import dev.cdigen.finding.Severity;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Hosts;
import dev.cdigen.testing.Outcome;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class DriverStateTest {
    private static List<String> errors(Doctor doctor) throws IOException {
        return doctor.examine().findings().stream()
                .filter(finding -> finding.severity() == Severity.ERROR)
                .map(finding -> finding.code() + " " + finding.location())
                .toList();
    }

    @Test
    void uvmNodeThatNothingHasCreatedIsNamedWithItsCommand() throws IOException {
        assertEquals(
                "/dev/nvidia-uvm: error: this device node does not exist yet; wait for it with DiscoverOptions.withPatience(\"30s\"), or create it: nvidia-modprobe -c0 -u [driver-not-ready]",
                only("driver-not-ready", Doctor.on(desktop().remove("/dev/nvidia-uvm")))
                        .toString());
    }

    @Test
    void kernelModuleThatIsNotLoadedIsNamed() throws IOException {
        assertEquals(
                List.of("driver-not-ready /proc/driver/nvidia/version"),
                errors(Doctor.on(desktop().remove("/proc/driver"))));
    }

    @Test
    void specIsMadeAndJudgedFromProcWhileNvmlCannotStart() throws IOException {
        FakeHost host = desktop().script("/usr/bin/nvidia-smi", "#!/bin/sh\nexit 9\n");

        assertEquals(List.of(), Doctor.on(withOurSpec(host)).examine().findings());
    }

    @Test
    void migInstanceWithoutItsCapabilityNodeIsNamed() throws IOException {
        FakeHost host = Hosts.multiGpuMig(FakeHost.create()).remove("/dev/nvidia-caps/nvidia-cap156");

        assertEquals(List.of("driver-not-ready /dev/nvidia-caps/nvidia-cap156"), errors(Doctor.on(host)));
    }

    @Test
    void librariesUpgradedUnderARunningModuleAreNamed() throws IOException {
        FakeHost host = withOurSpec(desktop())
                .file("/proc/driver/nvidia/version", "NVRM version: Kernel Module  550.54.14  Release\n");

        assertEquals(List.of("driver-mismatch"), alarmCodes(Doctor.on(host)));
    }

    @Test
    void listRowForALibraryThatIsNoLongerShippedIsNotedWithItsLine() throws IOException {
        Finding note = only(
                "csv-rows-absent", Doctor.on(withOurSpec(Hosts.bareJetson("lib, /opt/gpu/libnvdla_compiler.so\n"))));

        assertEquals(Hosts.LISTS + "/l4t.csv:3", note.location());
        assertEquals("1 row names nothing on this host: line 3 (/opt/gpu/libnvdla_compiler.so)", note.message());
    }

    @Test
    void listThatNamesOnlyALinkToLibcudaStillGivesAWholeSpec() throws IOException {
        FakeHost host = Hosts.bareJetson("")
                .link("/usr/lib/libcuda.so.1", "/opt/gpu/libcuda.so.1.1")
                .file(Hosts.LISTS + "/l4t.csv", "dev, /dev/nvhost-ctrl-gpu\nsym, /usr/lib/libcuda.so.1\n");

        assertEquals("/opt/gpu/libcuda.so.1.1", Outcome.of(host).mounts().get("/usr/lib/libcuda.so.1"));
        assertEquals(List.of(), Doctor.on(withOurSpec(host)).examine().findings());
    }

    @Test
    void driverInAnotherRootIsSkippedUntilThatIsNamed() throws IOException {
        FakeHost host = Hosts.gpu(Hosts.kernelDriver(FakeHost.create()), "NVIDIA L4", "0000:3b:00.0", 0);
        Hosts.desktopLibraries(host, "/srv/driver/usr/lib64", elf -> elf);
        DiscoverOptions root =
                DiscoverOptions.defaults().withDriverRoot("/srv/driver").withDevRoot("/");
        install(host, Outcome.of(host, root).spec());

        assertEquals(List.of(), alarms(host));
        assertEquals("/", only("check-skipped", Doctor.on(host)).location());
        assertEquals(List.of(), Doctor.on(host).withDiscovery(root).examine().findings());
    }

    @Test
    void driverRootThatDoesNotExistIsRefused() {
        Doctor doctor =
                Doctor.on(desktop()).withDiscovery(DiscoverOptions.defaults().withDriverRoot("/typo"));

        assertEquals(List.of("option-invalid DiscoverOptions.withDriverRoot"), Outcome.refusal(doctor::examine));
    }

    @Test
    void nodeThatIsNotYetMadeDoesNotMakeTheSpecStale() throws IOException {
        FakeHost host = withOurSpec(desktop()).remove("/dev/nvidia-uvm").remove("/dev/nvidia-uvm-tools");

        assertEquals(List.of("driver-not-ready /dev/nvidia-uvm"), errors(Doctor.on(host)));
    }

    @Test
    void commandInAFixHasTheOptionsThatTheDoctorWasGiven() throws IOException {
        DiscoverOptions options = DiscoverOptions.defaults()
                .withMode(Mode.NVML)
                .withDevRoot("/")
                .withCsvIgnorePatterns(List.of("**/it's*"))
                .withCapabilities(List.of(Capability.UTILITY, Capability.COMPUTE))
                .withDeviceIds(List.of("0"))
                .withMounts(List.of(ExtraMount.of("/srv/a b").at("/a").optional()))
                .withPathMap(Map.of("/x", "/y"));
        String command = inJava(Job.GENERATE.with(
                Option.MODE.with(Mode.NVML),
                Option.DEV_ROOT.with("/"),
                Option.CSV_IGNORE_PATTERNS.with("**/it's*"),
                Option.CAPABILITIES.with("compute,utility"),
                Option.DEVICE_IDS.with("0"),
                Option.OPTIONAL_MOUNT.with("/srv/a b:/a"),
                Option.PATH_MAP.with("/x=/y"),
                Option.OUTPUT.with(SPEC)));

        assertEquals(
                "write a spec: " + command,
                only("spec-missing", Doctor.on(desktop()).withDiscovery(options))
                        .fix());
        assertEquals(
                Clinic.ANEW + command,
                only(
                                "spec-stale",
                                Doctor.on(withOurSpec(desktop()).remove("/usr/bin/nvidia-smi"))
                                        .withDiscovery(options))
                        .fix());
    }
}
