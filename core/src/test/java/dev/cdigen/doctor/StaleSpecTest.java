package dev.cdigen.doctor;

import static dev.cdigen.doctor.Clinic.SPEC;
import static dev.cdigen.doctor.Clinic.alarmCodes;
import static dev.cdigen.doctor.Clinic.alarms;
import static dev.cdigen.doctor.Clinic.bind;
import static dev.cdigen.doctor.Clinic.desktop;
import static dev.cdigen.doctor.Clinic.install;
import static dev.cdigen.doctor.Clinic.notes;
import static dev.cdigen.doctor.Clinic.only;
import static dev.cdigen.doctor.Clinic.otherVendor;
import static dev.cdigen.doctor.Clinic.thor;
import static dev.cdigen.doctor.Clinic.thorWithDiscreteGpu;
import static dev.cdigen.doctor.Clinic.withEditedSpec;
import static dev.cdigen.doctor.Clinic.withOurSpec;
import static dev.cdigen.doctor.Clinic.withSpecPlus;
import static dev.cdigen.internal.finding.Mentions.inJava;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.Cdi;
import dev.cdigen.discover.Capability;
import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Job;
import dev.cdigen.finding.Option;
import dev.cdigen.generate.DeviceNaming;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.internal.host.FileStatus;
import dev.cdigen.spec.DeviceNode;
import dev.cdigen.spec.Spec;
import dev.cdigen.spec.SpecFormat;
import dev.cdigen.testing.FakeElf;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Hosts;
import dev.cdigen.testing.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class StaleSpecTest {
    private static final String CHANGED = "spec-stale: the GPUs have changed: ";

    private static FileStatus numbered(int major, int minor) {
        return new FileStatus(FileStatus.Type.CHAR, 0666, 0, 0, "", major, minor);
    }

    @Test
    void hundredsOfGoneMountsAreOneFindingAtTheFirstOfThem() throws IOException {
        String mounts = IntStream.range(0, 300)
                .mapToObj(
                        i -> "{hostPath: /old/lib%d.so, containerPath: /lib/lib%d.so, options: [bind]}".formatted(i, i))
                .collect(Collectors.joining(", "));

        assertEquals(
                "[/etc/cdi/acme.yaml:5: error: containers will not start, as the host lacks /old/lib0.so, /old/lib1.so, /old/lib2.so and 297 more; write the spec again with the tool that made it [spec-stale]]",
                Doctor.on(otherVendor("mounts: [" + mounts + "]"))
                        .examine()
                        .findings()
                        .toString());
    }

    @Test
    void mountOfALinkThatLeadsNowhereIsGone() throws IOException {
        FakeHost host = otherVendor("mounts: [{hostPath: /opt/a, containerPath: /a, options: [rbind]}]")
                .link("/opt/a", "a");

        assertEquals(List.of("spec-stale: containers will not start, as the host lacks /opt/a"), alarms(host));
    }

    @Test
    void recordedUvmMajorThatDriftedIsNamed() throws IOException {
        FakeHost host = withEditedSpec(
                desktop().special("/dev/nvidia-uvm", numbered(509, 0)),
                "/dev/nvidia-uvm"::equals,
                edits -> edits.addDeviceNode(
                        DeviceNode.builder("/dev/nvidia-uvm").major(510).build()));

        assertEquals(
                List.of("spec-stale: device numbers have changed: /dev/nvidia-uvm was 510:0 and is 509:0"),
                alarms(host));
    }

    @Test
    void ourSpecOutlivesAChangeOfDeviceNumbers() throws IOException {
        assertEquals(List.of(), alarms(withOurSpec(desktop()).special("/dev/nvidia-uvm", numbered(509, 0))));
    }

    @Test
    void onlyTheSpecThatWinsIsJudgedAndTheHiddenCopyIsListed() throws IOException {
        FakeHost host = withSpecPlus(desktop(), edits -> edits.addMount(bind("/gone", "/gone")));
        String stale = Files.readString(host.root().resolve(SPEC));
        String fresh = Outcome.of(host).spec().text(SpecFormat.JSON);

        assertEquals(List.of("spec-shadowed"), alarmCodes(Doctor.on(host.file("/var/run/cdi/nvidia.json", fresh))));
        host.file(SPEC, fresh).file("/var/run/cdi/nvidia.json", stale);
        assertEquals(List.of("spec-stale", "spec-shadowed"), alarmCodes(Doctor.on(host)));
        assertEquals(
                Clinic.ANEW + inJava(Job.GENERATE.with(Option.OUTPUT.with("/var/run/cdi/nvidia.json"))),
                only("spec-stale", Doctor.on(host)).fix());
    }

    @Test
    void renumberedRenderNodeIsNamedAndAComputeSpecIsUntouched() throws IOException {
        FakeHost host = Hosts.drm(desktop(), "0000:3b:00.0", 1);
        Spec compute = Outcome.of(host, DiscoverOptions.defaults().withCapabilities(Set.of(Capability.COMPUTE)))
                .spec();
        Hosts.drm(withOurSpec(host).remove("/dev/dri").remove("/sys/bus"), "0000:3b:00.0", 0);

        assertEquals(
                List.of("spec-stale: the host lacks device nodes: /dev/dri/card1, /dev/dri/renderD129"), alarms(host));
        assertEquals(List.of(), alarms(install(host, compute)));
    }

    @Test
    void whatStandsInPlaceOfANodeIsNamed() throws IOException {
        FakeHost host = otherVendor("deviceNodes: [{path: /dev/a}, {path: /dev/b}, {path: /dev/c, type: b}]")
                .link("/dev/a", "c")
                .directory("/dev/b")
                .node("/dev/c");

        assertEquals(
                List.of(
                        "spec-stale: not a usable device node: /dev/a is a link to c, /dev/b is a directory and 1 more"),
                alarms(host));
    }

    @Test
    void replacedGpuIsSeenByItsUuid() throws IOException {
        FakeHost host = withOurSpec(desktop());
        Path information = host.root().resolve("/proc/driver/nvidia/gpus/0000:3b:00.0/information");
        Files.writeString(information, Files.readString(information).replace(Hosts.uuid(0), Hosts.uuid(9)));

        assertEquals(List.of(CHANGED + "the host has no device " + Hosts.uuid(0)), alarms(host));
    }

    @Test
    void gpuAddedInFrontMovesTheIndices() throws IOException {
        FakeHost host = Hosts.gpu(withOurSpec(desktop()), "NVIDIA L4", "0000:02:00.0", 1);

        assertEquals(List.of(CHANGED + "device 0 now needs /dev/nvidia1"), alarms(host));
    }

    @Test
    void gpuAddedBehindIsStaleOnlyIfTheSpecIsMeantToHaveIt() throws IOException {
        FakeHost host = Hosts.gpu(withOurSpec(desktop()), "NVIDIA L4", "0000:5e:00.0", 1);
        DiscoverOptions first = DiscoverOptions.defaults().withDeviceIds(List.of("0"));

        DiscoverOptions all = DiscoverOptions.defaults().withDeviceIds(List.of("all"));

        assertEquals(List.of(), alarms(host));
        assertEquals(List.of("gpu-not-offered: no spec offers GPU 1"), notes(Doctor.on(host)));
        assertEquals(
                List.of("spec-stale: no spec offers GPU 1"),
                alarms(Doctor.on(host).withDiscovery(all)));
        assertEquals(List.of(), alarms(Doctor.on(host).withDiscovery(first)));
    }

    @Test
    void specOfALaterGpuAloneIsAChoice() throws IOException {
        FakeHost host = Hosts.gpu(desktop(), "NVIDIA L4", "0000:5e:00.0", 1);
        install(
                host,
                Outcome.of(host, DiscoverOptions.defaults().withDeviceIds(List.of("1")))
                        .spec());

        assertEquals(List.of(), alarms(host));
        assertEquals(List.of("gpu-not-offered: no spec offers GPU 0"), notes(Doctor.on(host)));
    }

    @Test
    void repartitionedMigIsSeenThoughEveryOldNodeRemains() throws IOException {
        FakeHost host = withOurSpec(Hosts.multiGpuMig(FakeHost.create()))
                .answering(
                        Hosts.MIG_LIST.replaceAll(".*MIG-bbbb.*\n", "").replace("aaaaaaaa", "cccccccc"),
                        Hosts.MIG_XML.replaceAll(".*<index>1</index>.*\n", "").replace("id>2</gpu_i", "id>7</gpu_i"));

        assertEquals(
                List.of(
                        CHANGED
                                + "device 2:0 now needs /dev/nvidia-caps/nvidia-cap201 with /dev/nvidia-caps/nvidia-cap202 with /dev/nvidia1 and 3 more"),
                alarms(host));
    }

    @Test
    void discreteGpuPutIntoOrTakenOutOfAThorBoardIsSeen() throws IOException {
        Spec both = Outcome.of(thorWithDiscreteGpu()).spec();

        assertEquals(
                "no spec offers GPU 1",
                only(
                                "gpu-not-offered",
                                Doctor.on(install(
                                        thorWithDiscreteGpu(),
                                        Outcome.of(thor()).spec())))
                        .message());
        assertEquals(
                List.of("gpu-missing: a GPU of this spec is gone: the spec has 2, and the driver sees 1 on the host"),
                alarms(install(thor(), both)));
    }

    @Test
    void anotherGeneratorMayNumberAThorBoardsGpusTheOtherWayRound() throws IOException {
        FakeHost host = withOurSpec(thorWithDiscreteGpu());
        String ours = Files.readString(host.root().resolve(SPEC));
        host.file(SPEC, ours.replace("\"0\"", "\"gpu1\"").replace("\"1\"", "\"gpu0\""));

        assertEquals(List.of(), alarms(host));
    }

    @Test
    void gpuThatABrokenFileMayDefineIsNotCalledNew() throws IOException {
        FakeHost host = Hosts.gpu(withOurSpec(desktop()), "NVIDIA L4", "0000:5e:00.0", 1)
                .file("/etc/cdi/second.json", "");

        assertEquals(List.of("spec-invalid"), alarmCodes(Doctor.on(host)));
    }

    @Test
    void oldDriverThatIsStillOnDiskIsNotTheRunningOne() throws IOException {
        String old = "/opt/old/libcuda.so.550.1";
        FakeHost host = withEditedSpec(
                desktop().elf(old, FakeElf.library("libcuda.so.1")),
                path -> path.contains("libcuda"),
                edits -> edits.addMount(bind(old, "/usr/lib/libcuda.so.1")));

        assertEquals(
                List.of("spec-stale: the spec mounts libcuda.so.550.1, but the running driver's is libcuda.so."
                        + Hosts.VERSION),
                alarms(host));
    }

    @ParameterizedTest
    @EnumSource(names = {"TYPE_INDEX", "UUID"})
    void adviceKeepsTheNamesThatContainersAndOldEnginesRelyOn(DeviceNaming way) throws IOException {
        GenerateOptions options = GenerateOptions.defaults().withNaming(List.of(way));
        FakeHost host = desktop();
        install(host, Cdi.generate(host, options).spec()).remove("/usr/bin/nvidia-smi");
        Doctor doctor = Doctor.on(host).withEngine("podman:4.1");

        assertEquals(
                Clinic.ANEW + inJava(Job.GENERATE.with(Option.OUTPUT.with(Clinic.SPEC), Option.NAMING.with(way))),
                only("spec-stale", doctor).fix());
        install(host, Cdi.generate(host, options).spec());
        assertEquals(List.of(), alarms(doctor));
    }

    @Test
    void findingForAWholeDriverThatIsGoneStaysShort() throws IOException {
        FakeHost host = Clinic.withOurSpec(Clinic.desktop()).remove("/usr/lib");

        Finding stale = Clinic.only("spec-stale", Doctor.on(host));

        assertTrue(
                stale.message().matches("[^/]*/[^,]* and \\d+ more")
                        && stale.message().length() < 130,
                stale.message());
    }
}
