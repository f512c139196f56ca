package dev.cdigen.linker;

import dev.cdigen.testing.FakeCache;
import dev.cdigen.testing.FakeElf;
import dev.cdigen.testing.FakeHost;

/** Images in memory, laid out as the families of distributions lay them out. */
final class Roots {
    static final String TRIPLET = "/usr/lib/x86_64-linux-gnu";
    static final String LOADER = "/lib64/ld-linux-x86-64.so.2";

    private Roots() {}

    static FakeHost debian() {
        return FakeHost.create()
                .elf(TRIPLET + "/ld-linux-x86-64.so.2", FakeElf.library("ld-linux-x86-64.so.2"))
                .elf(TRIPLET + "/libc.so.6", FakeElf.library("libc.so.6"))
                .link("/lib", "usr/lib")
                .link(LOADER, TRIPLET + "/ld-linux-x86-64.so.2")
                .elf("/bin/sh", FakeElf.program(LOADER, "libc.so.6"))
                .file("/etc/debian_version", "12\n")
                .file("/etc/ld.so.conf", "include /etc/ld.so.conf.d/*.conf\n")
                .file("/etc/ld.so.conf.d/x86_64-linux-gnu.conf", TRIPLET + "\n");
    }

    /** Its {@code ld.so.conf} leaves {@code /lib64} to the built-in directories, as Red Hat's does. */
    static FakeHost redHat(String conf) {
        return cache(FakeHost.create(), "/lib64/libc.so.6")
                .elf("/usr" + LOADER, FakeElf.library("ld-linux-x86-64.so.2"))
                .elf("/usr/lib64/libc.so.6", FakeElf.library("libc.so.6"))
                .link("/lib64", "usr/lib64")
                .elf("/bin/sh", FakeElf.program(LOADER, "libc.so.6"))
                .directory("/etc/ld.so.conf.d")
                .file("/etc/ld.so.conf", conf);
    }

    static FakeHost alpine() {
        return FakeHost.create()
                .elf("/lib/ld-musl-x86_64.so.1", FakeElf.library("libc.musl-x86_64.so.1"))
                .elf("/bin/sh", FakeElf.program("/lib/ld-musl-x86_64.so.1", "libc.musl-x86_64.so.1"))
                .file("/etc/alpine-release", "3.20\n");
    }

    static FakeHost cache(FakeHost image, String... paths) {
        return image.file("/etc/ld.so.cache", FakeCache.of(paths), "rw-r--r--");
    }
}
