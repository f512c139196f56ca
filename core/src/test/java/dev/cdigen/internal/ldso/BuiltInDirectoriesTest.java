package dev.cdigen.internal.ldso;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Tree;
import dev.cdigen.testing.FakeHost;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class BuiltInDirectoriesTest {
    private static String scanned(String... table) throws IOException {
        FakeHost host = FakeHost.create().file("/sbin/ldconfig", "\0" + String.join("/\0", table) + "/\0");
        return BuiltInDirectories.ofLdconfig(new Tree(host), HostPath.of("/sbin/ldconfig"))
                .toString();
    }

    @Test
    void debiansLdconfigLeavesLib64Alone() throws IOException {
        assertEquals(
                "[/lib/x86_64-linux-gnu, /usr/lib/x86_64-linux-gnu, /lib, /usr/lib]",
                scanned("/lib/x86_64-linux-gnu", "/usr/lib/x86_64-linux-gnu", "/lib", "/usr/lib"));
    }

    @Test
    void redHatsScansLibBesideLib64() throws IOException {
        assertEquals("[/lib, /lib64, /usr/lib, /usr/lib64]", scanned("/lib64", "/usr/lib64"));
    }
}
