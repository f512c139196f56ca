package dev.cdigen.linker;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.cdigen.finding.Finding;
import dev.cdigen.host.Host;
import dev.cdigen.spec.Spec;
import dev.cdigen.spec.SpecFormat;
import dev.cdigen.testing.FakeElf;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Golden;
import dev.cdigen.testing.Hosts;
import dev.cdigen.testing.Project;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Keeps {@code golden-specs/nixos/unsafe}: the shape of spec that NixOS's module writes, and what is said of it. */
class UnsafeGoldenTest {
    private static final String HOOK =
            "/nix/store/tttttttttttttttttttttttttttttttt-nvidia-container-toolkit/bin/nvidia-cdi-hook";

    private final FakeHost host = Hosts.nixos(FakeHost.create())
            .script(HostPlan.LDCONFIG, "")
            .elf(Hosts.NIX_GLIBC + "/lib/libc.so.6", FakeElf.library("libc.so.6", "ld-linux-x86-64.so.2"));
    private final Spec spec = new Sketch()
            .node("/dev/nvidiactl")
            .node("/dev/nvidia-uvm")
            .node("/dev/nvidia-uvm-tools")
            .hookAt(HOOK, "update-ldcache", "--ldconfig-path", HostPlan.LDCONFIG, "--folder", Hosts.NIX_DRIVER + "/lib")
            .mount(Hosts.NIX_DRIVER)
            .mount(Hosts.NIX_GLIBC + "/lib")
            .mount("/run/opengl-driver")
            .mount(Hosts.NIX_PROGRAMS + "/bin/nvidia-smi", "/usr/bin/nvidia-smi")
            .spec();

    private static void assertGolden(String file, List<Finding> findings) throws IOException {
        assertEquals(
                List.of("loader-foreign-libc"),
                findings.stream().map(Finding::code).toList());
        Golden.assertMatches("nixos/unsafe/" + file, findings.get(0) + "\n");
    }

    @Test
    void theSpecAloneEarnsAnError() throws IOException {
        Golden.assertMatches("nixos/unsafe/spec.json", spec.text(SpecFormat.JSON));
        assertGolden("findings.txt", Linker.check(host, spec, "spec.json"));
    }

    @Test
    void itCrashesAnImageWithNoInclude() throws IOException {
        Image image = Image.at(Roots.redHat("").root());

        assertGolden(
                "findings-in-image.txt",
                Linker.predict(host, spec, "spec.json", image).findings());
    }

    @Test
    void theSnapshotBesideItShowsTheSameError() throws IOException {
        Host snapshot = Host.snapshot(Project.ROOT.resolve("golden-specs/nixos/host.json"));

        assertGolden("findings.txt", Linker.check(snapshot, spec, "spec.json"));
    }
}
