package dev.cdigen.prepared;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.Cdi;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.generate.Loader;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Hosts;
import dev.cdigen.testing.Installed;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The prepared directory against the kernel's own mounts. */
class PreparedStoreIT {
    private static final GenerateOptions MERGE = GenerateOptions.defaults().withLoader(Loader.MERGE);

    @Test
    void aDirectoryThatAnotherNamespaceHasMountedOutlivesAnUpgrade(@TempDir Path root) throws Exception {
        FakeHost host = Hosts.jetsonOrin(FakeHost.in(root)).directory("/mnt");
        String hook = Installed.spec(Cdi.generate(host, MERGE), host)
                .edits()
                .hooks()
                .get(0)
                .path();
        Path old = Path.of(root + hook).getParent();
        Path retired = old.resolveSibling("retired-" + old.getFileName() + ".1");
        String script = "mount --bind \"$1/usr/lib/cdi-nvidia\" \"$2/mnt\" && echo && read -r end";
        Process container = new ProcessBuilder(
                        "unshare", "--mount", "sh", "-c", script, "sh", old.toString(), root.toString())
                .start();
        try {
            assertEquals('\n', container.getInputStream().read());
            host.elf(Hosts.ARM_LIB + "/nvidia/libnvos.so", Hosts.arm("libnvos.so"));

            Installed.spec(Cdi.generate(host, MERGE), host);

            assertTrue(Files.exists(retired.resolve("cdigen-hook")));
        } finally {
            container.destroy();
            container.waitFor();
        }
        Installed.spec(Cdi.generate(host, MERGE), host);
        assertFalse(Files.exists(retired));
        assertTrue(Files.isSymbolicLink(old));
    }
}
