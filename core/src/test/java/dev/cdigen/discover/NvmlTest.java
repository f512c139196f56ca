package dev.cdigen.discover;

import static dev.cdigen.testing.Hosts.VERSION;
import static dev.cdigen.testing.Hosts.X86_LIB;
import static dev.cdigen.testing.Hosts.uuid;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.finding.CdiException;
import dev.cdigen.generate.DeviceNaming;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.internal.host.Elf;
import dev.cdigen.internal.host.FileStatus;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.spec.Mount;
import dev.cdigen.testing.FakeCache;
import dev.cdigen.testing.FakeElf;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Hosts;
import dev.cdigen.testing.Outcome;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NvmlTest {
    private static final String LIBCUDA = "/libcuda.so." + VERSION;
    private static final String INFORMATION = "/proc/driver/nvidia/gpus/0000:3b:00.0/information";

    private final FakeHost host = Hosts.debian(FakeHost.create());
    private final FakeHost divided = Hosts.multiGpuMig(FakeHost.create());

    private static FakeHost withLibrariesIn(String directory) {
        FakeHost host = Hosts.gpu(Hosts.kernelDriver(FakeHost.create()), "NVIDIA T4", "0000:00:04.0", 0);
        Hosts.desktopLibraries(host, directory, elf -> elf);
        return host;
    }

    @Test
    void indicesFollowTheBusAndNotTheMinor() throws IOException {
        Hosts.gpu(Hosts.gpu(host, "NVIDIA T4", "10000:01:00.0", 1), "NVIDIA T4", "0000:1a:00.0", 3);
        host.file(
                "/proc/driver/nvidia/gpus/0000:02:00.0/information",
                "Model: Unknown\nDevice Minor: 7\nGPU Excluded: Yes\n");

        Outcome outcome = Outcome.of(host);

        assertEquals(List.of("0", uuid(3), "1", uuid(0), "2", uuid(1), "all"), outcome.deviceNames());
        assertEquals(List.of("/dev/nvidia3"), outcome.nodes("0"));
    }

    @ParameterizedTest
    @CsvSource({
        "1, gpu1",
        "2:1, mig2:1",
        "2, mig2:0 mig2:1",
        "MIG-aaaaaaaa-2222-3333-4444-555555555555, mig2:0",
        "GPU-00000002-2222-3333-4444-555555555555, gpu1"
    })
    void deviceIdChoosesDevices(String id, String names) throws IOException {
        GenerateOptions options = GenerateOptions.defaults()
                .withNaming(List.of(DeviceNaming.TYPE_INDEX))
                .withAllDevice(false)
                .withDiscovery(DiscoverOptions.defaults().withDeviceIds(List.of(id)));

        assertEquals(names, String.join(" ", Outcome.of(divided, options).deviceNames()));
    }

    @Test
    void unknownDeviceIdListsTheKnownOnes() {
        assertEquals(
                List.of(
                        "DiscoverOptions.withDeviceIds: error: this host has no device \"7\"; use all, a UUID, or one of 0, 1, 2:0, 2:1 [device-unknown]"),
                Outcome.errors(
                        () -> Outcome.of(divided, DiscoverOptions.defaults().withDeviceIds(List.of("7")))));
    }

    @Test
    void migDeviceWithoutItsCapabilityNodeIsNotReadyUnlessOthersAreChosen() throws IOException {
        divided.remove("/dev/nvidia-caps/nvidia-cap202");

        assertEquals(
                List.of(
                        "/dev/nvidia-caps/nvidia-cap202: error: this device node does not exist yet; wait for it with DiscoverOptions.withPatience(\"30s\"), or create it: nvidia-modprobe -f /proc/driver/nvidia/capabilities/gpu1/mig/gi7/ci0/access [driver-not-ready]"),
                Outcome.errors(() -> Outcome.of(divided)));
        assertEquals(
                3,
                Outcome.of(divided, DiscoverOptions.defaults().withDeviceIds(List.of("2:0")))
                        .nodes("all")
                        .size());
    }

    @Test
    void migWithNoNvidiaSmiToAskIsRefused() {
        host.directory("/proc/driver/nvidia/capabilities/gpu0/mig/gi1");

        assertEquals(
                List.of("nvidia-smi-needed /proc/driver/nvidia/capabilities"), Outcome.refusal(() -> Outcome.of(host)));
    }

    @Test
    void gpuThatHasNotBeenOpenedHasNoUuidName() throws IOException {
        host.file(INFORMATION, "GPU UUID: GPU-????????-????-????-????-????????????\nDevice Minor: 0\n");

        assertEquals(List.of("0", "all"), Outcome.of(host).deviceNames());
        assertEquals(List.of("uuid-unknown GPU 0"), Outcome.of(host).noticed());
    }

    @ParameterizedTest
    @CsvSource({
        "/proc/driver, /proc/driver/nvidia/version",
        "/proc/driver/nvidia/gpus, /proc/driver/nvidia/gpus",
        "/dev/nvidia0, /dev/nvidia0",
        "/dev/nvidiactl, /dev/nvidiactl",
        "/dev/nvidia-uvm, /dev/nvidia-uvm"
    })
    void installedDriverThatLacksSomethingIsNotReady(String removed, String named) {
        assertEquals(List.of("driver-not-ready " + named), Outcome.refusal(() -> Outcome.of(host.remove(removed))));
    }

    @Test
    void hostWithNoDriverIsRefusedForGood() {
        assertEquals(List.of("driver-missing /"), Outcome.refusal(() -> Outcome.of(FakeHost.create())));
    }

    @Test
    void librariesOfAnotherVersionThanTheModuleAreRefused() {
        host.file(
                "/proc/driver/nvidia/version", "NVRM version: NVIDIA UNIX x86_64 Kernel Module  550.54  Thu Feb 22\n");

        assertEquals(List.of("driver-mismatch " + X86_LIB + LIBCUDA), Outcome.refusal(() -> Outcome.of(host)));
    }

    @Test
    void waitingEndsWhenTheNodeAppears() throws IOException {
        Machine late = new LateNode(host);

        assertEquals(
                Outcome.of(host), Outcome.of(late, DiscoverOptions.defaults().withPatience(Duration.ofMinutes(5))));
        assertTrue(assertThrows(
                        CdiException.class,
                        () -> Outcome.of(
                                host.remove("/dev/nvidia-uvm"),
                                DiscoverOptions.defaults().withPatience(Duration.ofMillis(1))))
                .isTemporary());
    }

    /** Denies {@code /dev/nvidia-uvm} the first time that it is asked for. */
    private static final class LateNode implements Machine {
        private final FakeHost host;
        private boolean asked;

        LateNode(FakeHost host) {
            this.host = host;
        }

        @Override
        public Optional<FileStatus> stat(HostPath path) throws IOException {
            boolean deny = !asked && path.name().equals("nvidia-uvm");
            asked |= deny;
            return deny ? Optional.empty() : host.stat(path);
        }

        @Override
        public List<String> list(HostPath directory) throws IOException {
            return host.list(directory);
        }

        @Override
        public byte[] read(HostPath file) throws IOException {
            return host.read(file);
        }

        @Override
        public Optional<Elf> elf(HostPath file) throws IOException {
            return host.elf(file);
        }

        @Override
        public Optional<Path> localPath(HostPath path) {
            return host.localPath(path);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"/usr/lib64", X86_LIB + "/nvidia/current", "/usr/local/nvidia/lib64"})
    void librariesAreFoundInTheUsualDirectories(String directory) throws IOException {
        assertEquals(
                directory + LIBCUDA,
                Outcome.of(withLibrariesIn(directory)).mounts().get("/lib64/libcuda.so.1"));
    }

    @Test
    void librariesAreFoundThroughTheLoadersConfigurationItsCacheOrAnOption() throws IOException {
        Outcome byOption = Outcome.of(
                withLibrariesIn("/opt/x"), DiscoverOptions.defaults().withLibrarySearchPaths(List.of("/opt/x")));

        assertEquals("/opt/x" + LIBCUDA, byOption.mounts().get("/lib64/libcuda.so.1"));
        assertEquals(
                byOption,
                Outcome.of(withLibrariesIn("/opt/x")
                        .file("/etc/ld.so.conf", "include a/*\n")
                        .file("/etc/a/b", "/opt/x\n")));
        assertEquals(
                byOption,
                Outcome.of(withLibrariesIn("/opt/x")
                        .file("/etc/ld.so.cache", FakeCache.of("/opt/x/libcuda.so.1"), "rw-r--r--")));
        assertEquals(List.of("driver-missing /"), Outcome.refusal(() -> Outcome.of(withLibrariesIn("/opt/x"))));
    }

    @Test
    void thirtyTwoBitLibrariesComeOnlyWhenTheirDirectoryIsNamed() throws IOException {
        String directory = "/usr/lib/i386-linux-gnu";
        Hosts.desktopLibraries(host.file("/etc/ld.so.conf.d/i386.conf", directory), directory, FakeElf::i386);

        Outcome asked = Outcome.of(host, DiscoverOptions.defaults().withLibrarySearchPaths(List.of(directory)));

        assertEquals(Map.of(), Outcome.of(host).mountsBelow(directory));
        assertEquals(directory + LIBCUDA, asked.mounts().get(directory + "/libcuda.so.1"));
        assertEquals(X86_LIB + LIBCUDA, asked.mounts().get("/lib64/libcuda.so.1"));
    }

    @Test
    void leftoversOfAnOlderDriverAreNotTaken() throws IOException {
        Outcome clean = Outcome.of(host);

        assertEquals(clean, Outcome.of(host.elf(X86_LIB + "/libcuda.so.470.57.02", FakeElf.library("libcuda.so.1"))));
    }

    @Test
    void manifestBringsItsLibrary() throws IOException {
        host.file("/usr/share/egl/egl_external_platform.d/20_nvidia_new.json", Hosts.manifest("libnvidia-new.so.1"))
                .link(X86_LIB + "/libnvidia-new.so.1", "libnvidia-new.so.1.0.3")
                .elf(X86_LIB + "/libnvidia-new.so.1.0.3", FakeElf.library("libnvidia-new.so.1", "libX11.so.6"));

        Map<String, String> mounts = Outcome.of(host).mounts();

        assertEquals(X86_LIB + "/libnvidia-new.so.1.0.3", mounts.get("/lib64/libnvidia-new.so.1"));
        assertFalse(mounts.containsValue(X86_LIB + "/libX11.so.6"));
    }

    @Test
    void realProgramIsPreferredToAWrapperScriptAndPutOnThePath() throws IOException {
        FakeHost wrapped = withLibrariesIn("/usr/local/nvidia/lib64")
                .script("/usr/bin/nvidia-smi", "#!/bin/sh\nexec /usr/local/nvidia/bin/nvidia-smi\n")
                .elf("/usr/local/nvidia/bin/nvidia-smi", FakeElf.program("/lib64/ld-linux-x86-64.so.2"));

        assertEquals(
                Map.of("/usr/bin/nvidia-smi", "/usr/local/nvidia/bin/nvidia-smi"),
                Outcome.of(wrapped).mountsBelow("/usr/bin"));
    }

    @Test
    void mpsDirectoryOfAnotherUserIsLeftOut() throws IOException {
        host.special("/tmp/nvidia-mps", new FileStatus(FileStatus.Type.DIRECTORY, 0777, 1000, 1000, "", 0, 0));

        assertEquals(Map.of(), Outcome.of(host).mountsBelow("/tmp"));
        assertEquals(List.of("file-left-out /tmp/nvidia-mps"), Outcome.of(host).noticed());
    }

    @Test
    void librariesAreFoundBehindDebiansAlternatives() throws IOException {
        String directory = X86_LIB + "/nvidia/tesla-580";
        FakeHost tesla = withLibrariesIn(directory)
                .link(X86_LIB + "/libcuda.so.1", "/etc/alternatives/cuda")
                .link("/etc/alternatives/cuda", directory + "/libcuda.so.1");

        assertEquals(directory + LIBCUDA, Outcome.of(tesla).mounts().get(X86_LIB + "/libcuda.so.1"));
    }

    @Test
    void whatAWantedCapabilityLacksIsReported() throws IOException {
        divided.remove(X86_LIB + "/libnvidia-ml.so." + VERSION)
                .remove("/dev/nvidia-modeset")
                .remove("/dev/dri/card1");

        assertEquals(
                List.of("driver-incomplete libnvidia-ml.so." + VERSION, "file-left-out /dev/dri/card1"),
                Outcome.of(divided).noticed().subList(0, 2));
        assertEquals(
                List.of("file-left-out /dev/dri/card1", "driver-incomplete /dev/nvidia-modeset"),
                Outcome.of(divided, DiscoverOptions.defaults().withCapabilities(Set.of(Capability.GRAPHICS)))
                        .noticed()
                        .subList(0, 2));
    }

    @Test
    void devRootWithNoDevIsAMistakeAndNotWorthWaitingFor() {
        assertEquals(
                List.of("option-invalid DiscoverOptions.withDevRoot"),
                Outcome.refusal(
                        () -> Outcome.of(host, DiscoverOptions.defaults().withDevRoot("/dev"))));
    }

    @Test
    void manifestThatIsNoFileIsNoted() throws IOException {
        String manifest = "/usr/share/vulkan/icd.d/nvidia_icd.json";

        assertEquals(
                List.of("file-left-out " + manifest, "file-left-out vulkan/icd.d/nvidia_icd*.json"),
                Outcome.of(host.link(manifest, "gone")).noticed());
    }

    @Test
    void mesasIndirectLinkIsNeverCovered() throws IOException {
        assertFalse(Outcome.of(host).mounts().containsKey(X86_LIB + "/libGLX_indirect.so.0"));
    }

    @Test
    void socketsAreWritableAndNoLinkInTmpIsFollowed() throws IOException {
        divided.link("/tmp/nvidia-mps", "/etc");

        List<Mount> writable = Outcome.of(divided).spec().edits().mounts().stream()
                .filter(mount -> !mount.options().contains("ro"))
                .toList();

        assertEquals(
                List.of("/run/nvidia-persistenced/socket"),
                writable.stream().map(Mount::hostPath).toList());
        assertEquals(
                "/tmp/nvidia-mps",
                Outcome.of(host.directory("/tmp/nvidia-mps")).mounts().get("/tmp/nvidia-mps"));
    }

    @ParameterizedTest
    @CsvSource({
        "COMPUTE, libcuda.so libcuda.so.1 libnvidia-allocator.so.1 libnvidia-opencl.so.1 libnvidia-ptxjitcompiler.so.1, 3, 1",
        "UTILITY, libcuda.so libcuda.so.1 libnvidia-ml.so.1, 1, 1",
        "VIDEO, libcuda.so libcuda.so.1 libnvcuvid.so.1 libnvidia-encode.so.1 libnvidia-ptxjitcompiler.so.1, 3, 3",
        "DISPLAY, libEGL_nvidia.so.0 libGLX_nvidia.so.0 libcuda.so libcuda.so.1 libnvidia-allocator.so.1 libnvidia-glsi.so.580.178.04, 2, 3",
    })
    void capabilityNarrowsLibrariesAndNodes(Capability capability, String libraries, int sharedNodes, int ownNodes)
            throws IOException {
        Outcome outcome = Outcome.of(divided, DiscoverOptions.defaults().withCapabilities(Set.of(capability)));

        assertEquals(
                libraries,
                String.join(" ", outcome.mountsBelow("/lib64/lib").keySet()).replace("/lib64/", ""));
        assertEquals(
                List.of(sharedNodes, ownNodes),
                List.of(outcome.sharedNodes().size(), outcome.nodes("0").size()));
    }

    @Test
    void uvmIsRequiredOnlyForCompute() throws IOException {
        host.remove("/dev/nvidia-uvm");

        assertEquals(
                List.of("/dev/nvidiactl"),
                Outcome.of(host, DiscoverOptions.defaults().withCapabilities(Set.of(Capability.UTILITY)))
                        .sharedNodes());
    }

    @Test
    void aGpuWithMigOnAndNoInstanceIsLeftOutThoughProcDoesNotShowIt() throws IOException {
        FakeHost host = Hosts.gpu(
                        Hosts.gpu(Hosts.debian(FakeHost.create()), "NVIDIA RTX A4000", "0000:5e:00.0", 2),
                        "NVIDIA A100-SXM4-80GB",
                        "0000:af:00.0",
                        1)
                .answeringOnDemand(
                        Hosts.MIG_LIST.replaceAll(" *MIG .*\n", ""),
                        Hosts.MIG_XML.replaceAll("(?s)<mig_device>.*</mig_device>", ""));

        assertEquals(List.of("gpu-left-out GPU 2"), Outcome.of(host).noticed());
    }
}
