package dev.cdigen.doctor;

import static dev.cdigen.internal.finding.Mentions.inJava;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.discover.Mode;
import dev.cdigen.finding.Job;
import dev.cdigen.finding.Option;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.generate.Loader;
import dev.cdigen.internal.discover.Sources;
import dev.cdigen.spec.SpecFormat;
import dev.cdigen.testing.FakeElf;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Hosts;
import dev.cdigen.testing.Outcome;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** WSL, the further specs, the device with no GPU, and 32-bit libraries. */
class OtherModesTest {
    private static final DiscoverOptions USUAL = DiscoverOptions.defaults();

    private static FakeHost withEverySpec() throws IOException {
        FakeHost host = Clinic.withOurSpec(Hosts.hgx(FakeHost.create()));
        for (DiscoverOptions extra : Sources.extras(host, USUAL)) {
            host.file(
                    "/etc/cdi/" + extra.mode() + ".json",
                    Outcome.of(host, extra).spec().text(SpecFormat.JSON));
        }
        return host;
    }

    @ParameterizedTest
    @EnumSource(names = {"MOUNTS", "HOOKS", "ENV"})
    void freshSpecsRaiseNoAlarm(Loader loader) throws IOException {
        FakeHost wsl = Hosts.wsl(FakeHost.create()).script(Clinic.HOOK, "").script("/sbin/ldconfig", "");
        FakeHost desktop = Clinic.desktop().script("/sbin/ldconfig", "");
        Hosts.desktopLibraries(desktop, "/usr/lib32", FakeElf::i386);
        GenerateOptions options = GenerateOptions.defaults().withLoader(loader);

        assertEquals(
                List.of(),
                Clinic.alarms(Clinic.install(wsl, Outcome.of(wsl, options).spec())));
        for (DiscoverOptions discovery : List.of(USUAL.withCompat32(true), USUAL.withDeviceIds(List.of("none")))) {
            Clinic.install(
                    desktop,
                    Outcome.of(desktop, options.withDiscovery(discovery)).spec());
            assertEquals(List.of(), Clinic.alarms(Doctor.on(desktop).withDiscovery(discovery)));
        }
    }

    @Test
    void furtherSpecsRaiseNoAlarmInAnyMode() throws IOException {
        FakeHost host = withEverySpec();

        assertEquals(List.of(), Clinic.alarms(host));
        assertEquals(List.of(), Clinic.alarms(Doctor.on(host).withDiscovery(USUAL.withMode(Mode.GDS))));
    }

    @Test
    void staleFurtherSpecIsWrittenAnewInItsOwnMode() throws IOException {
        FakeHost host = withEverySpec().remove("/etc/cufile.json");

        assertEquals(
                Clinic.ANEW
                        + inJava(
                                Job.GENERATE.with(Option.MODE.with(Mode.GDS), Option.OUTPUT.with("/etc/cdi/GDS.json"))),
                Clinic.only("spec-stale", Doctor.on(host)).fix());
    }

    @Test
    void wslSpecOfAStoreThatWindowsHasOnlyKeptIsStale() throws IOException {
        FakeHost host = Hosts.wsl(FakeHost.create());
        Clinic.install(
                host,
                Outcome.of(host, USUAL.withLibrarySearchPaths(List.of(Hosts.WSL_OLD_STORE)))
                        .spec());

        assertEquals(
                List.of("spec-stale: the spec lacks the driver store in use, " + Hosts.WSL_STORE), Clinic.alarms(host));
        assertEquals(List.of(), Clinic.alarms(Clinic.withOurSpec(host)));
    }

    @Test
    void wslStoreThatOnlyTheUserCanNameIsNoFault() throws IOException {
        FakeHost host = Clinic.withOurSpec(Hosts.wsl(FakeHost.create())).remove(Hosts.WSL_STORE + "/libcuda_loader.so");

        assertEquals(List.of(), Clinic.alarms(host));
        assertEquals(
                "/usr/lib/wsl/drivers",
                Clinic.only("check-skipped", Doctor.on(host)).location());
    }

    @Test
    void furtherModeGivenToTheDoctorNeverGoesIntoTheFixForTheGpus() throws IOException {
        FakeHost host = withEverySpec().remove("/usr/bin/nvidia-smi");
        Doctor doctor = Doctor.on(host).withDiscovery(USUAL.withMode(Mode.IMEX).withDeviceIds(List.of("2")));
        host.remove("/etc/cdi/MANAGEMENT.json");

        assertEquals(Clinic.REGENERATE, Clinic.only("spec-stale", doctor).fix());
        host.remove(Clinic.SPEC);
        assertEquals(
                "write a spec: " + inJava(Job.GENERATE.with(Option.OUTPUT.with(Clinic.SPEC))),
                Clinic.only("spec-missing", doctor).fix());
    }

    @Test
    void specWhoseDevicesAreAllGoneGetsNoCommandThatWouldRefuse() throws IOException {
        FakeHost host = withEverySpec().remove("/dev/infiniband/uverbs1");
        assertEquals(
                Clinic.ANEW
                        + inJava(Job.GENERATE.with(
                                Option.MODE.with(Mode.MOFED), Option.OUTPUT.with("/etc/cdi/MOFED.json"))),
                Clinic.only("spec-stale", Doctor.on(host)).fix());

        host.remove("/dev/infiniband/uverbs0");
        assertEquals(
                "load their driver again, or remove this file if they are gone for good",
                Clinic.only("spec-stale", Doctor.on(host)).fix());
    }

    @Test
    void nodeThatDividesGpusIsNotAdvisedToBeOpened() throws IOException {
        FakeHost host = withEverySpec().remove("/dev/nvidia-caps/nvidia-cap1");
        List<String> before = Clinic.notes(Doctor.on(host));

        assertEquals(before, Clinic.notes(Doctor.on(host.node("/dev/nvidia-caps/nvidia-cap1", 0400, 0))));
    }
}
