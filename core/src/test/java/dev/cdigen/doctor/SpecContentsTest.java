package dev.cdigen.doctor;

import static dev.cdigen.doctor.Clinic.HOOK;
import static dev.cdigen.doctor.Clinic.REGENERATE;
import static dev.cdigen.doctor.Clinic.alarmCodes;
import static dev.cdigen.doctor.Clinic.alarms;
import static dev.cdigen.doctor.Clinic.bind;
import static dev.cdigen.doctor.Clinic.desktop;
import static dev.cdigen.doctor.Clinic.hook;
import static dev.cdigen.doctor.Clinic.install;
import static dev.cdigen.doctor.Clinic.notes;
import static dev.cdigen.doctor.Clinic.only;
import static dev.cdigen.doctor.Clinic.orin;
import static dev.cdigen.doctor.Clinic.otherVendor;
import static dev.cdigen.doctor.Clinic.withEditedSpec;
import static dev.cdigen.doctor.Clinic.withOurSpec;
import static dev.cdigen.doctor.Clinic.withSpecLacking;
import static dev.cdigen.doctor.Clinic.withSpecPlus;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.spec.CdiVersion;
import dev.cdigen.spec.ContainerEdits;
import dev.cdigen.spec.Device;
import dev.cdigen.spec.Hook;
import dev.cdigen.spec.Mount;
import dev.cdigen.spec.Spec;
import dev.cdigen.spec.SpecFormat;
import dev.cdigen.testing.FakeElf;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Hosts;
import dev.cdigen.testing.Outcome;
import dev.cdigen.testing.Planted;
import dev.cdigen.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SpecContentsTest {
    private static final String INCOMPLETE =
            "spec-incomplete: containers will start but CUDA will see no device, as the spec lacks ";
    private static final String LIBCUDA = "libcuda.so." + Hosts.VERSION;

    @Test
    void specWrittenBeforeTheUvmNodeExistedIsIncomplete() throws IOException {
        assertEquals(List.of(INCOMPLETE + "/dev/nvidia-uvm"), alarms(withSpecLacking(desktop(), "nvidia-uvm")));
    }

    @Test
    void validJetsonSpecWithOneFileAndNoNodeIsIncomplete() throws IOException {
        ContainerEdits release = ContainerEdits.builder()
                .addMount(bind("/etc/nv_tegra_release", "/etc/nv_tegra_release"))
                .build();
        Spec useless = Spec.builder("nvidia.com/gpu")
                .addDevice(Device.of("all", release))
                .build();

        assertEquals(List.of(INCOMPLETE + "the GPU's control node and libcuda.so.1"), alarms(install(orin(), useless)));
    }

    @Test
    void withNoDriverInSightOnlyASpecWithoutAnyNodeIsIncomplete() throws IOException {
        String spec = "{cdiVersion: 0.5.0, kind: nvidia.com/gpu, devices: [{name: all, containerEdits: {%s}}]}";
        FakeHost host = FakeHost.create().node("/dev/nvidia0");

        assertEquals(
                List.of(),
                alarms(host.file("/etc/cdi/gpu.yaml", spec.formatted("deviceNodes: [{path: /dev/nvidia0}]"))));
        assertEquals(
                List.of("spec-incomplete"),
                alarmCodes(Doctor.on(host.file("/etc/cdi/gpu.yaml", spec.formatted("env: [A=b]")))));
    }

    @Test
    void pluginWhoseDependencyIsLeftOutIsNamed() throws IOException {
        FakeHost host = withEditedSpec(
                orin(), path -> path.contains("libnvbufsurface") || path.endsWith("/nvidia"), edits -> {});

        assertEquals(
                List.of(
                        "dependency-left-out: libraries will fail to load, as the spec leaves out what they need: libgstnvvidconv.so needs "
                                + Hosts.ARM_LIB + "/nvidia/libnvbufsurface.so.1.0.0"),
                alarms(host));
    }

    @Test
    void anotherVendorsLibraryNeedsItsNeighbourButNotWhatImagesBring() throws IOException {
        FakeHost host = otherVendor(
                        "mounts: [{hostPath: /opt/acme/libnpu.so, containerPath: /usr/lib/libnpu.so, options: [bind]}]")
                .elf("/opt/acme/libnpu.so", FakeElf.library("libnpu.so", "libz.so.1", "libnpu-core.so"))
                .elf("/opt/acme/libnpu-core.so", FakeElf.library("libnpu-core.so"))
                .elf("/usr/lib/libz.so.1", FakeElf.library("libz.so.1"));

        assertEquals(
                List.of(
                        "dependency-left-out: libraries will fail to load, as the spec leaves out what they need: libnpu.so needs /opt/acme/libnpu-core.so"),
                alarms(host));
    }

    @ParameterizedTest
    @CsvSource({
        "libGLX_nvidia, nvidia_icd.json, libGLX_nvidia.so.0",
        "libnvidia-opencl, nvidia.icd, libnvidia-opencl.so.1"
    })
    void manifestWithoutItsLibraryIsNamed(String dropped, String manifest, String library) throws IOException {
        assertEquals(
                List.of("manifest-without-library: manifests name libraries that the spec does not mount: " + manifest
                        + " names \"" + library + '"'),
                alarms(withSpecLacking(desktop(), dropped)));
    }

    @Test
    void openClLibraryWithoutItsVendorFileIsNamed() throws IOException {
        assertEquals(
                "mount /etc/OpenCL/vendors/nvidia.icd at /etc/OpenCL/vendors/nvidia.icd, or " + REGENERATE,
                only("manifest-left-out", Doctor.on(withSpecLacking(desktop(), "nvidia.icd")))
                        .fix());
    }

    @Test
    void manifestThatLiesOnlyInTheStoreIsNotFoundByVulkan() throws IOException {
        assertEquals(
                List.of(
                        "manifest-left-out: Vulkan will not use the GPU: the spec has libGLX_nvidia.so.0, but not its manifest vulkan/icd.d/nvidia_icd*.json"),
                alarms(withSpecLacking(Hosts.nixos(FakeHost.create()), "nvidia_icd")));
    }

    @Test
    void manifestThatIsBothMountedAndLinkedIsTheBusyResource() throws IOException {
        String manifest = "/etc/vulkan/icd.d/nvidia_icd.json";
        FakeHost host = withSpecPlus(
                orin().script(HOOK, ""),
                edits -> edits.addHook(hook("create-symlinks", "--link", "/elsewhere::" + manifest)));

        assertEquals(List.of("link-is-mount"), alarmCodes(Doctor.on(host)));
    }

    @Test
    void manyClashesOfOneKindAreSummedUp() throws IOException {
        String[] links = Stream.concat(
                        Stream.of("create-symlinks"),
                        Outcome.of(desktop()).mounts().keySet().stream()
                                .limit(10)
                                .map(path -> "--link=x::" + path))
                .toArray(String[]::new);

        List<String> alarms = alarms(withSpecPlus(desktop(), edits -> edits.addHook(hook(links))));

        assertEquals(3, alarms.size());
        assertTrue(alarms.get(2).endsWith("(and 7 more like this)"), alarms::toString);
    }

    @Test
    void ourSpecHasNoHookToFailUnderAReadOnlyMountOrInAUserNamespace() throws IOException {
        for (FakeHost host : List.of(desktop(), orin(), Hosts.multiGpuMig(FakeHost.create()))) {
            assertFalse(Outcome.of(host).spec().text(SpecFormat.JSON).contains("hookName"));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"libcuda.so", "libcuda.so.1", "libnvidia-encode.so.1"})
    void ourSpecGivesTheNamesThatProgramsAskForThoughTheHostLacksTheLinks(String name) throws IOException {
        FakeHost host = desktop().remove(Hosts.X86_LIB + "/libnvidia-encode.so.1");

        assertEquals(
                Hosts.X86_LIB + "/" + (name.startsWith("libcuda") ? LIBCUDA : "libnvidia-encode.so." + Hosts.VERSION),
                Outcome.of(host).mounts().get("/usr/lib/" + name));
    }

    @Test
    void nodeWithoutItsGidLosesItsGroup() throws IOException {
        FakeHost host = otherVendor("deviceNodes: [{path: /dev/nvmap}]").node("/dev/nvmap", 0440, 44);

        assertEquals(
                List.of(
                        "node-group-restricted: only root and their group can open /dev/nvmap, and the spec gives them no gid, so in a container they lose that group and joining it does not help"),
                notes(Doctor.on(host)));
    }

    @Test
    void groupsInTheSpecSufficeExceptUnderRootlessPodman() throws IOException {
        FakeHost host = desktop().node("/dev/nvidia0", 0660, 44);
        install(
                host,
                Outcome.of(host, GenerateOptions.defaults().withMaxVersion(CdiVersion.V0_7_0))
                        .spec());

        assertEquals(List.of(), notes(Doctor.on(host).withEngine("docker:29.2.0")));
        assertEquals(
                "under rootless podman, join the group on the host and run with this: --group-add keep-groups",
                only("node-group-restricted", Doctor.on(host).withEngine("podman:5.4.0"))
                        .fix());
    }

    @Test
    void nodeForRootAloneIsNotedButOneThatAllMayReadIsNot() throws IOException {
        FakeHost host = otherVendor("deviceNodes: [{path: /dev/a}, {path: /dev/b}, {path: /dev/c, fileMode: 438}]")
                .node("/dev/a", 0600, 0)
                .node("/dev/b", 0444, 0)
                .node("/dev/c", 0600, 0);

        assertEquals(List.of("node-root-only: only root can open /dev/a"), notes(Doctor.on(host)));
    }

    private static FakeHost withCtkSpec(Predicate<Mount> mounts, Predicate<Hook> hooks) throws IOException {
        Path sample = Project.sample("hosts/h100");
        Spec ctk = Spec.parse(Files.readString(sample.resolve("nvidia-ctk-1.20.0.json")), "ctk.json");
        ContainerEdits.Builder edits = ContainerEdits.builder();
        ctk.edits().deviceNodes().forEach(edits::addDeviceNode);
        ctk.edits().mounts().stream().filter(mounts).forEach(edits::addMount);
        ctk.edits().hooks().stream().filter(hooks).forEach(edits::addHook);
        Spec.Builder spec = Spec.builder(ctk.kind()).edits(edits.build());
        ctk.devices().forEach(spec::addDevice);
        return install(Planted.host(sample).script(HOOK, ""), spec.build());
    }

    @Test
    void versionedLibcudaNeedsAHookToGiveItItsName() throws IOException {
        assertEquals(
                INCOMPLETE + "a mount or hook that gives its libcuda the name libcuda.so.1",
                alarms(withCtkSpec(mount -> true, hook -> false)).get(0));
        for (String kept : List.of("update-ldcache", "create-symlinks")) {
            assertEquals(
                    List.of(),
                    alarms(withCtkSpec(mount -> true, hook -> hook.args().contains(kept))),
                    kept);
        }
    }

    @Test
    void danglingLinkOfAHookIsNoLibrary() throws IOException {
        FakeHost host = withCtkSpec(mount -> !mount.hostPath().contains("libEGL_nvidia"), hook -> true);

        assertEquals(List.of("manifest-without-library"), alarmCodes(Doctor.on(host)));
    }

    @Test
    void deviceThatBringsNoGpuNodeIsIncomplete() throws IOException {
        FakeHost host = desktop();
        Spec spec = Spec.builder("nvidia.com/gpu")
                .edits(Outcome.of(host).spec().edits())
                .addDevice(Device.of("0", ContainerEdits.builder().addEnv("A=b").build()))
                .build();

        assertEquals(List.of(INCOMPLETE + "a GPU's node for device 0"), alarms(install(host, spec)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"libcuda", "libnvidia-ml"})
    void emptyLibraryIsAnError(String name) throws IOException {
        String file = Hosts.X86_LIB + "/" + name + ".so." + Hosts.VERSION;

        assertEquals(
                "programs cannot load the driver, because the spec mounts files that are empty or no libraries: "
                        + file,
                only("library-unusable", Doctor.on(withOurSpec(desktop()).file(file, "")))
                        .message());
    }

    @ParameterizedTest
    @CsvSource({"bind noexec,true", "bind exec noexec,true", "bind noexec exec,false"})
    void libraryThatIsMountedNoexecCannotBeLoaded(String options, boolean unusable) throws IOException {
        Mount mount =
                Mount.of(Hosts.X86_LIB + "/" + LIBCUDA, Hosts.X86_LIB + "/libcuda.so.1", List.of(options.split(" ")));
        FakeHost host = withEditedSpec(desktop(), path -> path.contains("libcuda.so"), edits -> edits.addMount(mount));

        assertEquals(unusable, alarmCodes(Doctor.on(host)).contains("library-unusable"));
    }
}
