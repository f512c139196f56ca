package dev.cdigen.doctor;

import static dev.cdigen.doctor.Clinic.CONFIG;
import static dev.cdigen.doctor.Clinic.HOOK;
import static dev.cdigen.doctor.Clinic.SPEC;
import static dev.cdigen.doctor.Clinic.alarms;
import static dev.cdigen.doctor.Clinic.desktop;
import static dev.cdigen.doctor.Clinic.install;
import static dev.cdigen.doctor.Clinic.notes;
import static dev.cdigen.doctor.Clinic.orin;
import static dev.cdigen.doctor.Clinic.otherVendor;
import static dev.cdigen.doctor.Clinic.thorWithDiscreteGpu;
import static dev.cdigen.doctor.Clinic.withOurSpec;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.cdigen.Cdi;
import dev.cdigen.containerd.Containerd;
import dev.cdigen.containerd.RuntimeOptions;
import dev.cdigen.discover.Capability;
import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.generate.DeviceNaming;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.generate.Loader;
import dev.cdigen.host.Host;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Hosts;
import dev.cdigen.testing.Installed;
import dev.cdigen.testing.Outcome;
import dev.cdigen.testing.Planted;
import dev.cdigen.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class HealthyHostTest {
    private static FakeHost host(String name) throws IOException {
        FakeHost host = switch (name) {
            case "desktop" -> desktop();
            case "orin" -> orin();
            case "mig" -> Hosts.multiGpuMig(FakeHost.create());
            case "nixos" -> Hosts.nixos(FakeHost.create());
            case "thor" -> thorWithDiscreteGpu();
            default -> Planted.host(Project.sample("hosts/" + name));
        };
        return host.script(HOOK, "#!/bin/sh\n");
    }

    @ParameterizedTest
    @ValueSource(strings = {"desktop", "orin", "mig", "nixos", "thor", "h100", "jetson-orin"})
    void ourSpecRaisesNoAlarmWithAnyLoader(String name) throws IOException {
        FakeHost host = host(name);
        for (Loader loader : Loader.values()) {
            install(
                    host,
                    Installed.spec(
                            Cdi.generate(
                                    host,
                                    loader == Loader.HOOKS
                                            ? Outcome.hooks()
                                            : GenerateOptions.defaults().withLoader(loader)),
                            host));

            assertEquals(List.of(), alarms(Doctor.on(host).withEngine("podman:4.3.1")), loader.name());
        }
    }

    @Test
    void layerThatTheHostItselfLacksRaisesNoAlarm() throws IOException {
        FakeHost host = desktop()
                .file(
                        "/usr/share/vulkan/implicit_layer.d/nvidia_layers.json",
                        "[" + Hosts.manifest("libGLX_nvidia.so.0") + ","
                                + Hosts.manifest("libnvidia-present.so." + Hosts.VERSION) + "]");
        install(host, Outcome.of(host).spec());

        assertEquals(List.of(), alarms(host));
    }

    @ParameterizedTest
    @ValueSource(strings = {"orin", "mig", "nixos", "h100", "jetson-orin"})
    void ourSpecForOneCapabilityRaisesNoAlarm(String name) throws IOException {
        FakeHost host = host(name);
        for (Capability capability : Capability.values()) {
            install(
                    host,
                    Outcome.of(host, DiscoverOptions.defaults().withCapabilities(Set.of(capability)))
                            .spec());

            assertEquals(List.of(), alarms(host), capability.name());
        }
    }

    @ParameterizedTest
    @EnumSource(DeviceNaming.class)
    void everyWayToNameDevicesRaisesNoAlarm(DeviceNaming naming) throws IOException {
        FakeHost host = host("mig");
        install(
                host,
                Outcome.of(host, GenerateOptions.defaults().withNaming(List.of(naming)))
                        .spec());

        assertEquals(List.of(), alarms(host));
    }

    @ParameterizedTest
    @CsvSource({"h100, 1.20.0", "jetson-orin, 1.17.3", "jetson-orin, 1.20.0"})
    void nvidiaCtksSpecRaisesNoAlarm(String name, String release) throws IOException {
        FakeHost host = host(name);
        Path sample = Project.sample("hosts/" + name);
        host.file(SPEC, Files.readString(sample.resolve("nvidia-ctk-" + release + ".json")));

        assertEquals(List.of(), alarms(host));
    }

    @ParameterizedTest
    @ValueSource(strings = {"h100", "jetson-orin", "multi-gpu-mig", "nixos"})
    void snapshotKnowsAllThatItsOwnSpecNeeds(String name) throws IOException {
        Path golden = Project.ROOT.resolve("golden-specs").resolve(name);
        Doctor doctor = Doctor.on(Host.snapshot(golden.resolve("host.json"))).withSpec(golden.resolve("mounts.json"));

        assertEquals(List.of(), alarms(doctor));
        assertEquals(
                List.of(),
                notes(doctor).stream()
                        .filter(note -> note.startsWith("check-skipped"))
                        .toList());
    }

    @Test
    void desktopWithOurSpecAndOurContainerdConfigHasNoFindingAtAll() throws IOException {
        FakeHost host = withOurSpec(desktop()).file(CONFIG, "version = 2\n");
        Containerd.on(host)
                .configure(RuntimeOptions.defaults().withCdiOnly(true))
                .apply();

        Diagnosis diagnosis = Doctor.on(host).examine();

        assertEquals(List.of(), diagnosis.findings());
        assertEquals(
                List.of("nvidia.com/gpu=0", "nvidia.com/gpu=" + Hosts.uuid(0), "nvidia.com/gpu=all"),
                diagnosis.deviceNames());
        assertEquals(Optional.of(CONFIG), diagnosis.containerdConfig());
    }

    @Test
    void anotherVendorsHostHearsNothingOfNvidia() throws IOException {
        FakeHost host = otherVendor("deviceNodes: [{path: /dev/npu0}, {path: /dev/made, type: c, major: 1, minor: 5}],"
                        + " mounts: [{hostPath: tmpfs, containerPath: /scratch, type: tmpfs}],"
                        + " hooks: [{hookName: startContainer, path: /in/the/image}]")
                .node("/dev/npu0");

        assertEquals(List.of(), Doctor.on(host).examine().findings());
    }
}
