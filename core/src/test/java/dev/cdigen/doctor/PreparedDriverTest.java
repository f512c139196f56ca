package dev.cdigen.doctor;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.Cdi;
import dev.cdigen.finding.Severity;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.generate.Loader;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Tree;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Hosts;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class PreparedDriverTest {
    private final FakeHost host = Clinic.orin();

    private void generate() throws IOException {
        Cdi.generate(host, GenerateOptions.defaults().withLoader(Loader.MERGE))
                .planWrite(host.root().resolve(Clinic.SPEC.substring(1)))
                .apply();
    }

    private List<String> errors() throws IOException {
        return Doctor.on(host).withEngine("podman:4.3.1").examine().findings().stream()
                .filter(finding -> finding.severity() == Severity.ERROR)
                .map(finding -> finding.code() + ": " + finding.message())
                .toList();
    }

    @Test
    void anUpgradeThatChangesNoNameIsNoticedAndCuredByGenerating() throws IOException {
        generate();
        host.elf(Hosts.ARM_LIB + "/nvidia/libnvos.so", Hosts.arm("libnvos.so", "libc.so.6", "libm.so.6"));

        assertEquals(List.of("spec-stale: containers get an earlier driver than the host has: libnvos.so"), errors());
        generate();
        assertEquals(List.of(), errors());
    }

    @Test
    void aDeletedDirectoryIsNoticedAndCuredByGenerating() throws IOException {
        generate();
        host.remove("/var/lib/cdigen");

        assertTrue(errors().get(0).startsWith("spec-stale: containers will not start"), errors().toString());
        generate();
        assertEquals(List.of(), errors());
    }

    @Test
    void aDirectoryThatHasLostALibraryIsNoticedAndCuredByGenerating() throws IOException {
        generate();
        for (HostPath link :
                new Tree(host).glob(HostPath.of("/var/lib/cdigen/driver-*/usr/lib/cdi-nvidia/libcuda.so.1"))) {
            host.remove(link.toString());
        }

        assertEquals(
                List.of("spec-stale: containers will not start, as the prepared directory has lost libcuda.so.1"),
                errors());
        generate();
        assertEquals(List.of(), errors());
    }

    @Test
    void whatTheHookLeftUndoneInRunningContainersIsReportedOnce() throws IOException {
        generate();
        for (String process : List.of("/proc/70", "/proc/71")) {
            host.file(process + "/root/dev/cdigen-hook.log", "cdigen-hook: /opt/b: this link was not made\n");
        }

        assertEquals(
                List.of(
                        "/proc/70/root/dev/cdigen-hook.log: in the container of process 70: /opt/b: this link was not made"),
                Doctor.on(host).withEngine("podman:4.3.1").examine().findings().stream()
                        .filter(finding -> finding.code().equals("hook-incomplete"))
                        .map(finding -> finding.location() + ": " + finding.message())
                        .toList());
    }
}
