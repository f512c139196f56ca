package dev.cdigen.doctor;

import static dev.cdigen.doctor.Clinic.HOOK;
import static dev.cdigen.doctor.Clinic.SPEC;
import static dev.cdigen.doctor.Clinic.alarmCodes;
import static dev.cdigen.doctor.Clinic.alarms;
import static dev.cdigen.doctor.Clinic.bind;
import static dev.cdigen.doctor.Clinic.desktop;
import static dev.cdigen.doctor.Clinic.hook;
import static dev.cdigen.doctor.Clinic.install;
import static dev.cdigen.doctor.Clinic.notes;
import static dev.cdigen.doctor.Clinic.only;
import static dev.cdigen.doctor.Clinic.withEditedSpec;
import static dev.cdigen.doctor.Clinic.withOurSpec;
import static dev.cdigen.doctor.Clinic.withSpecPlus;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Option;
import dev.cdigen.host.Host;
import dev.cdigen.linker.Image;
import dev.cdigen.testing.FakeCache;
import dev.cdigen.testing.FakeElf;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Hosts;
import dev.cdigen.testing.Outcome;
import dev.cdigen.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class ImageTest {
    private static final String LOADER = "/lib64/ld-linux-x86-64.so.2";
    private static final String LDCONFIG = "/nix/store/cccc-glibc-2.40-bin/bin/ldconfig";

    /** An image with its libraries in {@code directory}, whose {@code ld.so.conf} does not list {@code /lib64}. */
    private static FakeHost image(String directory, String conf) {
        return FakeHost.create()
                .elf("/bin/sh", FakeElf.program(LOADER, "libc.so.6"))
                .elf(LOADER, FakeElf.library("ld-linux-x86-64.so.2"))
                .elf(directory + "/libc.so.6", FakeElf.library("libc.so.6").runpath("/the/image"))
                .elf(directory + "/libm.so.6", FakeElf.library("libm.so.6"))
                .file("/etc/ld.so.cache", FakeCache.of(directory + "/libc.so.6", directory + "/libm.so.6"), "rw-r--r--")
                .directory("/etc/ld.so.conf.d")
                .file("/etc/ld.so.conf", "include ld.so.conf.d/*.conf\n" + conf);
    }

    private static FakeHost redHat() {
        return image("/lib64", "");
    }

    private static FakeHost debian() {
        return image(Hosts.X86_LIB, Hosts.X86_LIB + "\n").file("/etc/debian_version", "12\n");
    }

    /** Our spec for NixOS mounts the store's glibc; a cache hook makes it the unsafe kind. */
    private static FakeHost unsafeNixos() throws IOException {
        return withSpecPlus(
                Hosts.nixos(FakeHost.create()).script(HOOK, "00-nvcr-*.conf").script(LDCONFIG, ""),
                edits -> edits.addHook(
                        hook("update-ldcache", "--ldconfig-path", LDCONFIG, "--folder", Hosts.NIX_DRIVER + "/lib")));
    }

    private static Doctor doctor(FakeHost host, FakeHost image) {
        return Doctor.on(host).withImage(Image.at(image.root()));
    }

    @Test
    void hostGlibcWithTheCacheHookIsAnErrorWithoutAnyImage() throws IOException {
        assertEquals(List.of("loader-foreign-libc"), alarmCodes(Doctor.on(unsafeNixos())));
    }

    @Test
    void crashInARedHatImageShowsTheChainAndBothFixes() throws IOException {
        Finding crash = only("loader-foreign-libc", doctor(unsafeNixos(), redHat()));

        assertTrue(
                crash.message()
                        .contains("libc.so.6 was the image's /lib64/libc.so.6 and becomes the host's " + Hosts.NIX_GLIBC
                                + "/lib/libc.so.6"),
                crash::message);
        assertTrue(crash.message().contains("the update-ldcache hook"), crash::message);
        assertEquals(
                "use a spec from Cdi.generate with its default loader, or put the line /lib64 in the image's /etc/ld.so.conf.d/zz-image.conf",
                crash.fix());
    }

    @Test
    void imageThatSurvivesTheSameSpecPassesWithAWarningOfOthers() throws IOException {
        FakeHost cured = redHat().file("/etc/ld.so.conf.d/zz-image.conf", "/lib64\n");
        for (FakeHost image : List.of(debian(), cured)) {
            assertEquals(List.of("spec-unsafe-elsewhere"), alarmCodes(doctor(unsafeNixos(), image)));
        }
    }

    @Test
    void ourSpecsWorkInBothFamiliesOfImage() throws IOException {
        for (FakeHost host : List.of(desktop(), Hosts.nixos(FakeHost.create()))) {
            withOurSpec(host);

            assertEquals(List.of(), alarms(doctor(host, redHat())));
            assertEquals(List.of(), alarms(doctor(host, debian())));
        }
    }

    @Test
    void redHatImageKeepsItsLibcUnderOurHooksOnADebianHost() throws IOException {
        FakeHost host = desktop().script("/sbin/ldconfig", "").file("/etc/debian_version", "12\n");
        install(host, Outcome.of(host, Outcome.hooks()).spec());

        assertEquals(List.of(), alarms(doctor(host, redHat())));
    }

    @Test
    void muslImageFindsOurDriverAndIsToldOfTheShim() throws IOException {
        String musl = "/lib/ld-musl-x86_64.so.1";
        FakeHost alpine = FakeHost.create()
                .elf("/bin/sh", FakeElf.program(musl, "libc.musl-x86_64.so.1"))
                .elf(musl, FakeElf.library("libc.musl-x86_64.so.1"));

        assertEquals(List.of("image-musl"), alarmCodes(doctor(withOurSpec(desktop()), alpine)));
    }

    @Test
    void stubInTheImagesCacheBeatsTheHostsDriver() throws IOException {
        FakeHost image = redHat().elf("/opt/stubs/libcuda.so.1", FakeElf.library("libcuda.so.1"))
                .file("/etc/ld.so.cache", FakeCache.of("/opt/stubs/libcuda.so.1"), "rw-r--r--");

        assertEquals(List.of("image-driver-stale"), alarmCodes(doctor(withOurSpec(desktop()), image)));
    }

    @Test
    void imageWithNoSpecToApplyIsNotPassedInSilence() throws IOException {
        assertEquals(
                Option.IMAGE.toString(),
                only("check-skipped", doctor(desktop(), redHat())).location());
    }

    @Test
    void goneMountIsOneErrorWithAnImageToo() throws IOException {
        FakeHost host = withOurSpec(desktop()).remove("/usr/bin/nvidia-smi");

        assertEquals(List.of("spec-stale"), alarmCodes(doctor(host, debian())));
    }

    @Test
    void snapshotThatNeverSawTheLibcDoesNotCallAnImageSafe() throws IOException {
        Path golden = Project.ROOT.resolve("golden-specs/nixos");
        Doctor doctor =
                Doctor.on(Host.snapshot(golden.resolve("host.json"))).withSpec(golden.resolve("unsafe/spec.json"));

        assertEquals(List.of("loader-foreign-libc"), alarmCodes(doctor));
        assertEquals(List.of("loader-foreign-libc"), alarmCodes(doctor.withImage(Image.at(redHat().root()))));
    }

    @Test
    void driverThatASnapshotNeverSawIsSkippedAndNotMissing() throws IOException {
        FakeHost other = FakeHost.create().file(SPEC, """
                {"cdiVersion": "0.5.0", "kind": "acme.example/gpu", "devices": [{"name": "0", "containerEdits": {"mounts": [
                  {"hostPath": "/nix/store/unseen/libcuda.so.1", "containerPath": "/lib64/libcuda.so.1", "options": ["bind"]}]}}]}
                """);
        Doctor doctor = Doctor.on(Host.snapshot(Project.ROOT.resolve("golden-specs/nixos/host.json")))
                .withSpec(other.root().resolve(SPEC))
                .withImage(Image.at(redHat().root()));

        assertEquals(List.of(), alarms(doctor));
        assertEquals(
                "check-skipped: the image was judged only in part, because the snapshot did not record /nix/store/unseen/libcuda.so.1",
                notes(doctor).get(0));
    }

    @Test
    void snapshotOfOurOwnSpecJudgesAnImageInFull() throws IOException {
        for (String name : List.of("h100", "nixos")) {
            Path golden = Project.ROOT.resolve("golden-specs").resolve(name);
            Doctor doctor = Doctor.on(Host.snapshot(golden.resolve("host.json")))
                    .withSpec(golden.resolve("mounts.json"))
                    .withImage(Image.at(redHat().root()));

            assertEquals(List.of(), notes(doctor), name);
        }
    }

    @Test
    void libraryPathAloneIsNoFixWhereNothingMakesTheName() throws IOException {
        String file = "/libcuda.so." + Hosts.VERSION;
        FakeHost host = withEditedSpec(
                desktop(),
                path -> path.contains("libcuda"),
                edits -> edits.addMount(bind(Hosts.X86_LIB + file, "/opt" + file)));

        assertEquals(
                "use a spec from Cdi.generate with its default loader, or also mount it at /opt/libcuda.so.1 and add /opt to the image's LD_LIBRARY_PATH",
                only("image-driver-missing", doctor(host, redHat())).fix());
    }

    @Test
    void snapshotThatNeverSawLdconfigDoesNotCallAnImageSafe() throws IOException {
        Path golden = Project.ROOT.resolve("golden-specs/nixos");
        String allMountsRecorded =
                Files.readString(golden.resolve("unsafe/spec.json")).replace("/run/opengl-driver", Hosts.NIX_DRIVER);
        Doctor doctor = Doctor.on(Host.snapshot(golden.resolve("host.json")))
                .withSpec(FakeHost.create().file(SPEC, allMountsRecorded).root().resolve(SPEC))
                .withImage(Image.at(redHat().root()));

        assertEquals(List.of("loader-foreign-libc"), alarmCodes(doctor));
    }
}
