package dev.cdigen.doctor;

import static dev.cdigen.doctor.Clinic.CONFIG;
import static dev.cdigen.doctor.Clinic.REGENERATE;
import static dev.cdigen.doctor.Clinic.SPEC;
import static dev.cdigen.doctor.Clinic.alarmCodes;
import static dev.cdigen.doctor.Clinic.alarms;
import static dev.cdigen.doctor.Clinic.desktop;
import static dev.cdigen.doctor.Clinic.install;
import static dev.cdigen.doctor.Clinic.only;
import static dev.cdigen.doctor.Clinic.orin;
import static dev.cdigen.doctor.Clinic.otherVendor;
import static dev.cdigen.doctor.Clinic.withOurSpec;
import static dev.cdigen.internal.finding.Mentions.inJava;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.cdigen.containerd.Containerd;
import dev.cdigen.containerd.RuntimeOptions;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Option;
import dev.cdigen.finding.Severity;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.internal.engine.EngineName;
import dev.cdigen.internal.engine.Engines;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.spec.CdiVersion;
import dev.cdigen.spec.SpecFormat;
import dev.cdigen.testing.EngineHosts;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UnresolvableDeviceTest {
    private static FakeHost orinWithGroups() throws IOException {
        FakeHost host = orin();
        return install(
                host,
                Outcome.of(host, GenerateOptions.defaults().withMaxVersion(CdiVersion.V0_7_0))
                        .spec());
    }

    private static FakeHost withSpecIn(String directory) throws IOException {
        FakeHost host = desktop();
        return host.file(directory + "/nvidia.json", Outcome.of(host).spec().text(SpecFormat.JSON));
    }

    @Test
    void fieldThatAnOldPodmanCannotReadIsNamed() throws IOException {
        assertEquals(
                SPEC
                        + ":2: error: podman 4.9.3 drops this file, as it reads CDI only up to 0.6.0; additionalGids needs 0.7.0; upgrade it, or "
                        + REGENERATE + " and " + inJava(Option.MAX_VERSION.with("0.6.0")) + " [spec-version]",
                only("spec-version", Doctor.on(orinWithGroups()).withEngine("podman:4.9.3"))
                        .toString());
    }

    @Test
    void ourJetsonSpecFitsAnOldPodmanAndTheGroupFlagsAreGiven() throws IOException {
        Doctor doctor = Doctor.on(withOurSpec(orin())).withEngine("podman:4.6.2");

        assertEquals(List.of(), alarms(doctor));
        assertEquals(
                "under rootless podman run with --group-add keep-groups, and for a program that drops root with this: --group-add 44 --group-add 104",
                only("node-group-restricted", doctor).fix());
    }

    @Test
    void versionThatNothingNeedsOnlyHasToBeLowered() throws IOException {
        FakeHost host = withOurSpec(desktop());
        host.file(SPEC, Files.readString(host.root().resolve(SPEC)).replace("\"0.5.0\"", "\"1.0.0\""));

        assertEquals(
                "set cdiVersion to 0.7.0, as nothing in the file needs more",
                only("spec-version", Doctor.on(host).withEngine("containerd:1.7.24"))
                        .fix());
    }

    @ParameterizedTest
    @CsvSource({
        "containerd:1.6.36,",
        "containerd:1.7.11,0.5.0",
        "containerd:1.7.12,0.6.0",
        "containerd:1.7,0.8.0",
        "containerd:v2.0.4-k3s2,0.8.0",
        "containerd:2.2.0,1.0.0",
        "containerd:2.2.1,1.1.0",
        "podman:3.4.4,",
        "podman:4.2.0,0.4.0",
        "Podman:4.3.1+ds1-8,0.5.0",
        "podman:5.0.3,0.6.0",
        "podman:5.8.2,1.0.0",
        "docker:24.0.9,",
        "docker:25.0.17,0.8.0",
        "docker:26.0.0,0.6.0",
        "docker:28.1.0,1.0.0",
        "crio:1.24.6,0.3.0",
        "cri-o:1.30.0,0.7.0"
    })
    void eachReleaseReadsUpToItsOwnVersion(String engine, @Nullable String version) throws IOException {
        assertEquals(
                Optional.ofNullable(version),
                Engines.named(EngineName.parse(engine, Option.ENGINE), new VisibleHost(FakeHost.create()))
                        .newestVersion()
                        .map(CdiVersion::toString));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"", "k3s:1.32.2", "cri-o@alice", "podman:", "podman:4", "podman:latest", "lxc:5.0.0", "4.9.3"})
    void textThatNamesNoEngineOrReleaseIsRefused(String text) {
        assertEquals(
                List.of("option-invalid " + Option.ENGINE),
                Outcome.refusal(() -> Doctor.on(FakeHost.create()).withEngine(text)));
    }

    @Test
    void engineWithoutCdiIsToldWhichReleaseHasIt() throws IOException {
        assertEquals(
                "upgrade to containerd 1.7.0 or later",
                only("spec-version", Doctor.on(withOurSpec(desktop())).withEngine("containerd:1.5.9"))
                        .fix());
    }

    @Test
    void versionBelowWhatAFieldNeedsIsInvalid() throws IOException {
        FakeHost host = otherVendor("deviceNodes: [{path: /dev/a, hostPath: /dev/b}]");
        Path file = host.root().resolve("/etc/cdi/acme.yaml");
        Files.writeString(file, Files.readString(file).replace("0.5.0", "0.4.0"));

        assertEquals(
                List.of("spec-invalid: cdiVersion is \"0.4.0\", but a device node's hostPath needs 0.5.0"),
                alarms(host));
    }

    @Test
    void deviceWithNoEditsOfItsOwnIsInvalid() throws IOException {
        assertEquals(
                "/etc/cdi/acme.yaml:4",
                only("spec-invalid", Doctor.on(otherVendor(""))).location());
    }

    @Test
    void emptyFileThatAFailedGeneratorLeftIsTheOnlyFault() throws IOException {
        assertEquals(List.of("spec-invalid"), alarmCodes(Doctor.on(desktop().file(SPEC, ""))));
    }

    @Test
    void secondFileBesideTheFirstIsTheOnlyFault() throws IOException {
        FakeHost host = withOurSpec(desktop());
        host.file("/etc/cdi/nvidia.yaml", Outcome.of(host).spec().text(SpecFormat.YAML));

        assertEquals(List.of("spec-conflict"), alarmCodes(Doctor.on(host)));
    }

    @Test
    void aHostWithAnEngineAndNoSpecFailsAndItsCureIsASetUp() throws IOException {
        FakeHost host = EngineHosts.docker(desktop(), "29.2.0");

        Finding missing = only("spec-missing", Doctor.on(host));

        assertEquals(Severity.ERROR, missing.severity());
        assertEquals("set the host up: Setup.plan", missing.fix());
    }

    @Test
    void thatSetUpIsAlsoTheCureForEachEngineThatItConfigures() throws IOException {
        Doctor docker = Doctor.on(EngineHosts.docker(desktop(), "26.1.5"));
        Doctor containerd =
                Doctor.on(EngineHosts.containerd(desktop(), "1.7.24").file(CONFIG, "version = 2\n"));

        assertEquals(
                "set the host up: Setup.plan", only("docker-cdi-off", docker).fix());
        assertEquals(
                "set the host up: Setup.plan",
                only("containerd-cdi-off", containerd).fix());
    }

    @Test
    void gpuWithNoSpecIsAWarningUnlessNvidiasRuntimeServesIt() throws IOException {
        FakeHost host = desktop();
        assertEquals(
                List.of(
                        "spec-missing: the host has an NVIDIA GPU, but no CDI spec in /etc/cdi or /var/run/cdi offers it to containers"),
                alarms(host));

        host.script("/usr/bin/nvidia-container-runtime", "").file(CONFIG, "version = 2\n");
        Containerd.on(host)
                .configure(RuntimeOptions.defaults().withSetAsDefault(true).withCdi(true))
                .apply();
        assertEquals(List.of(), alarms(host));
    }

    @Test
    void podmanThatSkipsTheRunDirectoryIsNamedUntilItsConfigAddsIt() throws IOException {
        FakeHost host = withSpecIn("/run/cdi").link("/var/run", "../run");

        assertEquals(
                List.of("spec-dir-unscanned: podman 5.5.1 never reads this file, as it looks only in /etc/cdi"),
                alarms(Doctor.on(host).withEngine("podman:5.5.1")));
        assertEquals(List.of(), alarms(Doctor.on(host).withEngine("podman:5.4.0")));
        host.file("/etc/containers/containers.conf.d/cdi.conf", "[engine]\ncdi_spec_dirs = [\"/run/cdi\"]\n");
        assertEquals(List.of(), alarms(Doctor.on(host).withEngine("podman:5.5.1")));
    }

    @Test
    void containerdsOwnDirectoriesAreReadAndTheOthersNamed() throws IOException {
        String config = "version = 3\n[plugins.\"io.containerd.cri.v1.runtime\"]\ncdi_spec_dirs = [\"/opt/cdi\"]\n";

        assertEquals(List.of(), alarms(withSpecIn("/opt/cdi").file(CONFIG, config)));
        assertEquals(
                SPEC
                        + ": warning: containerd never reads this file, as it looks only in /opt/cdi; move the file, or add /etc/cdi to cdi_spec_dirs in "
                        + CONFIG + " [spec-dir-unscanned]",
                only("spec-dir-unscanned", Doctor.on(withOurSpec(desktop()).file(CONFIG, config)))
                        .toString());
    }

    @Test
    void criOsDropInReplacesItsDirectories() throws IOException {
        FakeHost host =
                withOurSpec(desktop()).file("/etc/crio/crio.conf.d/10-cdi", "[crio.runtime]\ncdi_spec_dirs = []\n");

        assertEquals(
                List.of("spec-dir-unscanned: cri-o 1.31 never reads this file, as it looks in no directory"),
                alarms(Doctor.on(host).withEngine("cri-o:1.31")));
    }

    @Test
    void dockerNeedsItsSwitchOnlyBeforeItBecameTheDefault() throws IOException {
        FakeHost host = withOurSpec(desktop());
        Doctor old = Doctor.on(host).withEngine("docker:27.5.1");

        assertEquals(List.of("docker-cdi-off"), alarmCodes(old));
        assertEquals(List.of(), alarms(Doctor.on(host).withEngine("docker:28.2.0")));
        host.file("/etc/docker/daemon.json", "{\"features\": {\"cdi\": true}, \"cdi-spec-dirs\": [\"/opt/cdi\"]}");
        assertEquals(List.of("spec-dir-unscanned"), alarmCodes(old));
        host.file("/etc/docker/daemon.json", "{\n\"features\"}");
        assertEquals(
                "/etc/docker/daemon.json:2", only("engine-config-invalid", old).location());
    }

    @Test
    void conflictWhereTheEngineNeverLooksCostsNoDevice() throws IOException {
        FakeHost host = withOurSpec(desktop());
        String copy = Files.readString(host.root().resolve(SPEC));
        Doctor doctor = Doctor.on(host.file("/var/run/cdi/a.json", copy).file("/var/run/cdi/b.json", copy))
                .withEngine("podman:5.5.1");

        assertEquals(List.of(), alarms(doctor));
        assertEquals(3, doctor.examine().deviceNames().size());
    }

    @Test
    void freshSpecWhereTheEngineNeverLooksHidesNoStaleOne() throws IOException {
        FakeHost host = withOurSpec(desktop()).remove("/usr/bin/nvidia-smi");
        host.file("/var/run/cdi/nvidia.json", Outcome.of(host).spec().text(SpecFormat.JSON));

        assertEquals(
                List.of("spec-stale", "spec-dir-unscanned"),
                alarmCodes(Doctor.on(host).withEngine("podman:5.5.1")));
    }

    @Test
    void copyInDockersOwnDirectoryShadowsNothing() throws IOException {
        FakeHost host = withOurSpec(withSpecIn("/opt/cdi"))
                .file("/etc/docker/daemon.json", "{\"cdi-spec-dirs\": [\"/opt/cdi\"]}");

        assertEquals(List.of(), alarms(Doctor.on(host).withEngine("docker:28.2.0")));
    }

    @Test
    void newSpecWithNoEngineNamedGetsANote() throws IOException {
        assertEquals(
                SPEC
                        + ":2: note: older engines drop a spec of CDI 0.7.0, and the engine's release is not known; name it, as in "
                        + inJava(Option.ENGINE.with("podman:4.9.3")) + " [engine-unnamed]",
                only("engine-unnamed", Doctor.on(orinWithGroups())).toString());
    }
}
