package dev.cdigen.internal.proof;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.internal.host.Tree;
import dev.cdigen.testing.FakeElf;
import dev.cdigen.testing.FakeHost;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class ProbeImageTest {
    private static final String LOADER = "ld-linux-x86-64.so.2";

    @Test
    void takesNixosGlibcFromTheStoreAndNothingOfTheDriver() throws IOException {
        String glibc = "/nix/store/aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa-glibc-2.40-66/lib/";
        FakeHost host = FakeHost.create()
                .elf("/bin/sh", FakeElf.program(glibc + LOADER, "libc.so.6"))
                .elf(glibc + LOADER, FakeElf.library(LOADER))
                .elf(glibc + "libc.so.6", FakeElf.library("libc.so.6"))
                .elf(glibc + "libcuda.so.1", FakeElf.library("libcuda.so.1"))
                .script("/lib64/" + LOADER, "#!/bin/sh\n");

        ProbeImage image = ProbeImage.of(new Tree(host)).orElseThrow();

        assertEquals(
                Set.of(
                        "probe",
                        "etc/ld.so.cache",
                        "etc/ld.so.conf",
                        "lib64/" + LOADER,
                        glibc.substring(1) + "libc.so.6"),
                image.files().keySet());
        assertEquals(glibc + LOADER, image.hostLoader().toString());
        assertEquals(List.of("LD_LIBRARY_PATH=/run/opengl-driver/lib:/usr/lib"), image.variables());
    }

    @Test
    void hostWithoutGlibcHasNoImage() throws IOException {
        FakeHost alpine = FakeHost.create()
                .elf("/bin/sh", FakeElf.program("/lib/ld-musl-x86_64.so.1", "libc.musl-x86_64.so.1"))
                .elf("/lib/ld-musl-x86_64.so.1", FakeElf.library("libc.musl-x86_64.so.1"));

        assertTrue(ProbeImage.of(new Tree(alpine)).isEmpty());
    }
}
