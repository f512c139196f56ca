package dev.cdigen.doctor;

import static dev.cdigen.doctor.Clinic.CONFIG;
import static dev.cdigen.doctor.Clinic.SPEC;
import static dev.cdigen.doctor.Clinic.alarms;
import static dev.cdigen.doctor.Clinic.bind;
import static dev.cdigen.doctor.Clinic.desktop;
import static dev.cdigen.doctor.Clinic.install;
import static dev.cdigen.doctor.Clinic.notes;
import static dev.cdigen.doctor.Clinic.only;
import static dev.cdigen.doctor.Clinic.otherVendor;
import static dev.cdigen.doctor.Clinic.withSpecPlus;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.Cdi;
import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.host.Host;
import dev.cdigen.internal.host.Elf;
import dev.cdigen.internal.host.FileStatus;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Hosts;
import dev.cdigen.testing.Outcome;
import dev.cdigen.testing.Project;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BlindSpotTest {
    @TempDir
    Path directory;

    /** The host as a user sees it who may not look into {@code closed}. */
    private record Restricted(FakeHost host, HostPath closed) implements Machine {
        @Override
        public Optional<FileStatus> stat(HostPath path) throws IOException {
            enter(path.parent());
            return host.stat(path);
        }

        @Override
        public List<String> list(HostPath directory) throws IOException {
            return host.list(enter(directory));
        }

        @Override
        public byte[] read(HostPath file) throws IOException {
            return host.read(enter(file));
        }

        @Override
        public Optional<Elf> elf(HostPath file) throws IOException {
            return host.elf(enter(file));
        }

        @Override
        public Optional<Path> localPath(HostPath path) {
            return host.localPath(path);
        }

        private HostPath enter(HostPath path) throws AccessDeniedException {
            if (path.startsWith(closed)) {
                throw new AccessDeniedException(path.toString());
            }
            return path;
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "/etc/cdi",
                SPEC,
                "/etc/containerd",
                CONFIG,
                "/dev",
                "/proc/driver",
                "/usr/lib",
                "/usr/bin",
                "/usr/share/vulkan",
                Hosts.X86_LIB + "/libcuda.so." + Hosts.VERSION,
                Hosts.X86_LIB + "/libnvidia-opencl.so." + Hosts.VERSION,
                Hosts.X86_LIB + "/libEGL_nvidia.so." + Hosts.VERSION
            })
    void whatThisUserCannotReadIsANoteAndNeverAnAlarm(String closed) throws IOException {
        FakeHost host = desktop().file(CONFIG, "version = 3\n");
        install(host, Outcome.of(host, Outcome.hooks()).spec());
        Doctor doctor = Doctor.on(new Restricted(host, HostPath.of(closed)));

        assertEquals(List.of(), alarms(doctor));
        assertTrue(
                doctor.examine().findings().stream()
                        .anyMatch(note ->
                                note.location().startsWith(closed) && note.fix().contains("as root")),
                notes(doctor)::toString);
    }

    @Test
    void pathThatNoFileCanHaveHidesNoOtherFault() throws IOException {
        FakeHost host = otherVendor("deviceNodes: [{path: \"/dev/a\\0\"}, {path: \"/dev/b \"}]")
                .directory("/dev");

        assertEquals(List.of("spec-stale: the host lacks device nodes: \"/dev/b \""), alarms(host));
        assertEquals("\"/dev/a\\u0000\"", only("check-skipped", Doctor.on(host)).location());
    }

    @Test
    void pathThatASnapshotNeverSawIsSkippedAndOneThatItSawAbsentIsStale() throws IOException {
        FakeHost host = desktop().file("/srv/unseen", "");
        Path snapshot = directory.resolve("host.json");
        Files.writeString(snapshot, Cdi.scan(host, DiscoverOptions.defaults()).text());
        String gone = Hosts.X86_LIB + "/libnvidia-gone.so.1";
        withSpecPlus(host, edits -> edits.addMount(bind("/srv/unseen", "/a")).addMount(bind(gone, "/b")));
        Doctor doctor = Doctor.on(Host.snapshot(snapshot)).withSpec(host.root().resolve(SPEC));

        assertEquals(List.of("spec-stale: containers will not start, as the host lacks " + gone), alarms(doctor));
        assertEquals(
                List.of("check-skipped: not checked, because the snapshot did not record them: /srv/unseen"),
                notes(doctor));
    }

    @Test
    void snapshotSaysThatItHoldsNeitherSpecsNorAConfig() throws IOException {
        Doctor doctor = Doctor.on(Host.snapshot(Project.ROOT.resolve("golden-specs/h100/host.json")))
                .withContainerdConfig(CONFIG);

        assertEquals(List.of(), alarms(doctor));
        assertEquals(
                List.of(
                        "check-skipped: a snapshot holds no specs, so none was checked",
                        "check-skipped: a snapshot never holds containerd's config"),
                notes(doctor));
    }
}
