package dev.cdigen.doctor;

import static dev.cdigen.doctor.Clinic.CONFIG;
import static dev.cdigen.doctor.Clinic.HOOK;
import static dev.cdigen.doctor.Clinic.SPEC;
import static dev.cdigen.doctor.Clinic.alarmCodes;
import static dev.cdigen.doctor.Clinic.alarms;
import static dev.cdigen.doctor.Clinic.desktop;
import static dev.cdigen.doctor.Clinic.install;
import static dev.cdigen.doctor.Clinic.notes;
import static dev.cdigen.doctor.Clinic.only;
import static dev.cdigen.doctor.Clinic.withOurSpec;
import static dev.cdigen.testing.EngineHosts.DAEMON_JSON;
import static dev.cdigen.testing.EngineHosts.DOCKER_UNDER_NVIDIA;
import static dev.cdigen.testing.EngineHosts.K3S_CONFIG;
import static dev.cdigen.testing.EngineHosts.NVIDIA_RUNTIME;
import static dev.cdigen.testing.EngineHosts.text;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.Cdi;
import dev.cdigen.Generated;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Severity;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.generate.Loader;
import dev.cdigen.host.Host;
import dev.cdigen.spec.SpecFormat;
import dev.cdigen.testing.EngineHosts;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Hosts;
import dev.cdigen.testing.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Breaks each link between an engine's config and an opened device, on a host that is otherwise healthy. */
class WayToTheDeviceTest {
    private static final String TOOLKIT_CONFIG = "/etc/nvidia-container-runtime/config.toml";

    private static FakeHost healthy() throws IOException {
        return withOurSpec(desktop());
    }

    private static FakeHost dockerUnderNvidia(FakeHost host) throws IOException {
        return EngineHosts.docker(host, "28.5.2")
                .file(DAEMON_JSON, DOCKER_UNDER_NVIDIA)
                .script(NVIDIA_RUNTIME, "")
                .script(NVIDIA_RUNTIME + "-hook", "");
    }

    private static List<String> codes(Host host) throws IOException {
        return alarmCodes(Doctor.on(host));
    }

    @Test
    void hostWithEveryEngineInOrderRaisesNoAlarm() throws IOException {
        FakeHost host = EngineHosts.containerd(EngineHosts.podman(dockerUnderNvidia(healthy()), "5.4.2"), "1.7.27")
                .file(CONFIG, "disabled_plugins = [\"cri\"]\n")
                .file("/etc/containers/containers.conf", "engine.runtime = 'kata'")
                .file(K3S_CONFIG, "version = 3\n")
                .directory("/var/lib/kubelet/pods");

        Diagnosis diagnosis = Doctor.on(EngineHosts.rootlessPodman(host)).examine();

        assertEquals(List.of(), alarms(host));
        assertFalse(diagnosis.hasErrors());
        assertEquals(List.of("docker:28.5.2", "k3s", "podman:5.4.2", "podman@alice:5.4.2"), diagnosis.engines());
        assertEquals(Optional.of(K3S_CONFIG), diagnosis.containerdConfig());
    }

    @ParameterizedTest
    @ValueSource(strings = {"24.0.9", "27.5.1"})
    void oldDockerThatNvidiasToolkitServesIsHealthyUntilSomeoneAsksAboutIt(String release) throws IOException {
        FakeHost host = EngineHosts.docker(dockerUnderNvidia(healthy()).remove("/var/lib/dpkg"), release);

        assertEquals(List.of(), alarms(host));
        assertEquals(List.of(), alarms(host.remove(DAEMON_JSON)));
        assertEquals(1, alarms(Doctor.on(host).withEngine("docker")).size());
    }

    @Test
    void releaseThatWasFoundIsComparedWithTheSpec() throws IOException {
        assertTrue(Doctor.on(EngineHosts.podman(healthy(), "4.2.0")).examine().hasErrors());
    }

    @Test
    void linkedSpecDirectoryIsSkippedExceptByNewDockerOrUnderItsRealName() throws IOException {
        FakeHost host = healthy();
        host.file("/opt/specs/nvidia.json", text(host, SPEC)).remove("/etc/cdi").link("/etc/cdi", "/opt/specs");

        assertEquals(List.of("spec-dir-linked"), codes(host));
        assertEquals("spec-dir-linked", Cdi.registry(host).findings().get(0).code());
        for (String engine : List.of("containerd:2.3.4", "podman:5.8.2", "docker:29.1.5", "cri-o:1.36")) {
            assertEquals(
                    Severity.ERROR,
                    only("spec-dir-linked", Doctor.on(host).withEngine(engine)).severity());
        }
        assertEquals(List.of(), alarms(Doctor.on(host).withEngine("docker:29.2.0")));

        host.file("/run/cdi/nvidia.json", text(host, "/opt/specs/nvidia.json"))
                .link("/var/run", "../run")
                .link("/etc/cdi", "/run/cdi");
        assertEquals(List.of(), alarms(host));
        assertEquals(List.of(), alarms(Doctor.on(host).withEngine("podman:5.8.2")));
    }

    @Test
    void generateSaysWhenItsOutputWillNotBeRead() throws IOException {
        FakeHost host = desktop();
        Generated generated = Cdi.generate(host, GenerateOptions.defaults());
        Path output = host.root().resolve(SPEC);
        assertEquals(List.of(), generated.findingsAt(output));

        host.file("/var/run/cdi/nvidia.yaml", generated.spec().text(SpecFormat.YAML))
                .directory("/opt/specs")
                .link("/etc/cdi", "/opt/specs");

        assertEquals(
                List.of("spec-shadowed", "spec-dir-linked"),
                generated.findingsAt(output).stream().map(Finding::code).toList());
        assertEquals(List.of(), generated.findingsAt(host.root().resolve("/var/run/cdi/nvidia.yaml")));
        assertEquals(List.of(), generated.findingsAt(host.root().resolve("/tmp/nvidia.json")));
    }

    @Test
    void specThatOnlyOneOfTwoEnginesHidesIsStillJudged() throws IOException {
        FakeHost host = EngineHosts.podman(EngineHosts.docker(healthy(), "29.2.0"), "5.5.1")
                .remove("/usr/bin/nvidia-smi");
        host.file("/var/run/cdi/nvidia.json", Outcome.of(host).spec().text(SpecFormat.JSON));

        assertEquals(List.of("spec-stale", "spec-shadowed"), codes(host));
    }

    @Test
    void runtimeOrShimThatIsGoneIsNamedForEachEngine() throws IOException {
        FakeHost containerd = EngineHosts.containerd(healthy(), "2.1.0").file(CONFIG, "version = 3\n");
        assertEquals(List.of(), codes(containerd));
        List<FakeHost> broken = List.of(
                containerd.remove("/usr/bin/containerd-shim-runc-v2"),
                dockerUnderNvidia(healthy()).remove(NVIDIA_RUNTIME),
                EngineHosts.docker(healthy(), "29.2.0").remove("/usr/bin/runc"),
                EngineHosts.podman(healthy(), "5.4.2")
                        .file("/etc/containers/containers.conf", "engine.runtime = 'crun'"),
                healthy()
                        .script("/usr/bin/crio", "")
                        .file(
                                "/etc/crio/crio.conf",
                                "[crio.runtime]\ndefault_runtime = 'a'\nruntimes.a.runtime_path = '/a'"));

        for (FakeHost host : broken) {
            assertEquals(
                    Severity.ERROR,
                    only("runtime-file-missing", Doctor.on(host)).severity());
        }
    }

    @Test
    void dockerDefaultThatIsNotDefinedStopsTheDaemon() throws IOException {
        FakeHost host = EngineHosts.docker(healthy(), "29.2.0").file(DAEMON_JSON, "{\"default-runtime\": \"nvidia\"}");

        assertEquals(List.of("engine-config-invalid"), codes(host));
        host.script("/usr/bin/containerd-shim-kata-v2", "");
        assertEquals(List.of(), codes(host.file(DAEMON_JSON, "{\"default-runtime\": \"io.containerd.kata.v2\"}")));
    }

    @Test
    void podmanDefaultMustBeBuiltInOrInTheTable() throws IOException {
        String file = "/etc/containers/containers.conf";
        FakeHost host = EngineHosts.podman(healthy(), "5.4.2").script("/opt/mine", "");

        assertEquals(List.of("engine-config-invalid"), codes(host.file(file, "[engine]\nruntime = 'mine'")));
        assertEquals(List.of(), codes(host.file(file, "[engine]\nruntime = 'mine'\nruntimes.mine = ['/opt/mine']")));
        assertEquals(List.of(), codes(host.file(file, "[engine]\nruntime = 'kata'")));
    }

    @Test
    void gpusFlagNeedsAHookNameFromTheReleaseThatUsesCdiForIt() throws IOException {
        FakeHost host = healthy().remove(HOOK);

        assertEquals(
                List.of("docker-gpus-unavailable"), alarmCodes(Doctor.on(host).withEngine("docker:29.2.0")));
        assertEquals(
                List.of(
                        "docker-gpus-unavailable: `docker run --gpus` fails, as no program named nvidia-container-runtime-hook is on the daemon's path"),
                notes(Doctor.on(host).withEngine("docker:29.1.5")));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            nvidia-container-runtime.mode = "auto"       |
            nvidia-container-runtime.mode = "cdi"        | spec-missing
            nvidia-container-runtime.mode = "CDI"        | toolkit-config-invalid
            nvidia-container-runtime.runtimes = ["crun"] | toolkit-config-invalid
            nvidia-container-cli.root = "/run/gone"      | toolkit-config-invalid
            nvidia-container-runtime.mode = "legacy"; nvidia-container-cli.no-cgroups = true | toolkit-setting
            nvidia-container-runtime.mode = "legacy"; nvidia-container-runtime-hook.path = "/a" | toolkit-config-invalid
            """)
    void settingOfNvidiasRuntimeThatCostsTheGpuIsNamed(String settings, @Nullable String code) throws IOException {
        FakeHost host = dockerUnderNvidia(desktop()).file(TOOLKIT_CONFIG, settings.replace("; ", "\n"));

        assertEquals(Stream.ofNullable(code).toList(), codes(host));
    }

    @Test
    void runtimeInCdiModeNeedsItsOwnKindInItsOwnDirectories() throws IOException {
        FakeHost host = dockerUnderNvidia(healthy())
                .script(NVIDIA_RUNTIME + ".cdi", "")
                .file(DAEMON_JSON, DOCKER_UNDER_NVIDIA.replace("container-runtime", "container-runtime.cdi"));
        String table = "[nvidia-container-runtime.modes.cdi]\n";

        assertEquals(List.of(), codes(host));
        assertEquals(List.of("spec-missing"), codes(host.file(TOOLKIT_CONFIG, table + "spec-dirs = ['/opt/cdi']")));
        assertEquals(List.of("spec-missing"), codes(host.file(TOOLKIT_CONFIG, table + "default-kind = 'a.b/c'")));
        assertEquals(List.of("toolkit-config-invalid"), codes(host.file(TOOLKIT_CONFIG, "[")));
    }

    @Test
    void selinuxMattersWhileItEnforcesForAnEngineThatConfinesWithBothBooleansOff() throws IOException {
        FakeHost host = healthy()
                .file("/sys/fs/selinux/enforce", "1")
                .file("/sys/fs/selinux/booleans/container_use_devices", "0 0")
                .file("/sys/fs/selinux/booleans/container_use_xserver_devices", "0 0");
        Doctor podman = Doctor.on(host).withEngine("podman:5.4.0");

        assertEquals(
                "allow it: setsebool -P container_use_xserver_devices on",
                only("selinux-devices-off", podman).fix());
        assertEquals(List.of(), alarms(Doctor.on(host).withEngine("docker:29.2.0")));
        host.file(CONFIG, "version = 3\n[plugins.'io.containerd.cri.v1.runtime']\nenable_selinux = true\n");
        assertEquals(List.of("selinux-devices-off"), codes(host));
        host.file("/sys/fs/selinux/enforce", "0");
        assertEquals(List.of(), alarms(podman));
        host.file("/sys/fs/selinux/enforce", "1").file("/sys/fs/selinux/booleans/container_use_devices", "1 1");
        assertEquals(List.of(), alarms(podman));
    }

    @ParameterizedTest
    @CsvSource({"1.31.10, 1", "1.31.11, 0", "1.32.6, 1", "1.32.7, 0", "1.33.2, 1", "1.33.3, 0"})
    void olderCriOLetsTheImageReplaceTheLibraryPath(String release, int alarms) throws IOException {
        FakeHost host = healthy();
        Doctor doctor = Doctor.on(host).withEngine("cri-o:" + release);
        assertEquals(List.of(), alarms(doctor));

        install(
                host,
                Outcome.of(host, GenerateOptions.defaults().withLoader(Loader.ENV))
                        .spec());

        assertEquals(Collections.nCopies(alarms, "spec-env-overridden"), alarmCodes(doctor));
    }

    @Test
    void rootlessUserMustReadTheSpecAndOpenTheNodes() throws IOException {
        FakeHost host = EngineHosts.rootlessPodman(EngineHosts.podman(healthy(), "5.4.2"));
        host.file(SPEC, Files.readAllBytes(host.root().resolve(SPEC)), "rw-------")
                .node("/dev/nvidiactl", 0660, 44);

        assertEquals(List.of("node-group-restricted", "file-root-only"), codes(host));
        assertEquals(List.of(), alarms(Doctor.on(host).withEngine("podman")));
        assertEquals(List.of("file-root-only"), codes(host.file("/etc/group", "video:x:44:bob,alice\n")));
    }

    @Test
    void rootlessDockerSeesTheUsualDirectoriesOnlyInLaterReleases() throws IOException {
        Doctor doctor = Doctor.on(EngineHosts.rootlessDocker(healthy())
                .file("/home/alice/.config/docker/daemon.json", "{\"features\": {\"cdi\": true}}"));

        assertEquals(List.of("spec-dir-unscanned"), alarmCodes(doctor.withEngine("docker@alice:27.3.1")));
        assertEquals(List.of(), alarms(doctor.withEngine("docker@alice:27.4.0")));
    }

    @Test
    void engineThatRunsAsRootGivesEachNodeToTheContainersUser() throws IOException {
        FakeHost host = withOurSpec(Clinic.orin()).script(HOOK, "");

        assertFalse(
                notes(Doctor.on(host).withEngine("docker:29.2.0")).toString().contains("node-"));
        assertTrue(notes(Doctor.on(host).withEngine("podman:5.4.2")).toString().contains("node-group-restricted"));
    }

    @Test
    void libraryClosedToOthersAndNodeWithoutWritePermissionAreNamed() throws IOException {
        FakeHost host = healthy();
        String libcuda = Hosts.X86_LIB + "/libcuda.so." + Hosts.VERSION;
        host.file(libcuda, Files.readAllBytes(host.root().resolve(libcuda)), "rwx------")
                .file(
                        SPEC,
                        text(host, SPEC)
                                .replace(
                                        "\"path\": \"/dev/nvidiactl\"",
                                        "\"permissions\": \"r\", \"path\": \"/dev/nvidiactl\""));

        assertEquals(List.of("spec-incomplete", "file-root-only"), codes(host));
    }

    @Test
    void snapIsJudgedByItsOwnSpec() throws IOException {
        FakeHost host = EngineHosts.dockerSnap(desktop(), "29.3.1");
        assertEquals(List.of("docker-snap-spec"), codes(host));

        Cdi.engine(host, "docker").configure().apply();

        assertEquals(List.of(), codes(host));
        assertEquals(List.of("docker-snap-spec"), codes(host.remove("/var/snap/docker/3377/etc")));
    }

    @Test
    void k3sIsNeverToldToEditTheFileThatItWrites() throws IOException {
        Doctor doctor = Doctor.on(healthy().file(K3S_CONFIG, "version = 2\n")).withEngine("k3s:1.7.23");

        assertEquals(
                "use a k3s with containerd 2, or set enable_cdi = true in a whole config.toml.tmpl beside it",
                only("containerd-cdi-off", doctor).fix());
    }

    @Test
    void hostWithNoDriverAndNoSpecIsNotHealthy() throws IOException {
        assertEquals(List.of("spec-none"), codes(FakeHost.create()));
    }
}
