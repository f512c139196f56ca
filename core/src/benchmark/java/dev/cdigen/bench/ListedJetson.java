package dev.cdigen.bench;

import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Hosts;

/** A Jetson whose lists have the size and mix of JetPack 6's (39 dev, 226 lib, 38 sym, 1 dir), or a multiple of it. */
final class ListedJetson {
    static final int ROWS = 304;

    private static final String NVIDIA = Hosts.ARM_LIB + "/nvidia/";

    private final FakeHost host;
    private final StringBuilder devices = new StringBuilder();
    private final StringBuilder drivers = new StringBuilder();

    private ListedJetson(FakeHost host) {
        this.host = host;
    }

    static FakeHost lay(FakeHost host, int times) {
        ListedJetson jetson = new ListedJetson(host);
        for (int copy = 0; copy < times; copy++) {
            jetson.addCopy(copy);
        }
        return host.file(Hosts.LISTS + "/devices.csv", jetson.devices.toString())
                .file(Hosts.LISTS + "/drivers.csv", jetson.drivers.toString());
    }

    private void addCopy(int copy) {
        for (int i = 0; i < 39; i++) {
            String node = copy == 0 && i == 0 ? "/dev/nvhost-ctrl-gpu" : "/dev/nvhost-%d-%d".formatted(copy, i);
            host.node(node, 0660, 44);
            devices.append("dev, ").append(node).append('\n');
        }
        for (int i = 0; i < 150; i++) {
            String stem = copy == 0 && i == 0 ? "libcuda.so" : "libnv%d_%d.so".formatted(copy, i);
            String name = i < 38 ? stem + ".1.1" : stem;
            host.elf(row("lib", NVIDIA + name), Hosts.arm(i < 38 ? stem + ".1" : stem, "libnv0_149.so", "libc.so.6"));
            if (i < 38) {
                host.link(row("sym", NVIDIA + stem + ".1"), name);
            }
        }
        for (int i = 0; i < 76; i++) {
            host.elf(row("lib", NVIDIA + "weston/weston-%d-%d".formatted(copy, i)), Hosts.arm("", "libc.so.6"));
        }
        host.file(row("dir", "/lib/firmware/tegra" + copy) + "/firmware.bin", "");
    }

    private String row(String type, String path) {
        drivers.append(type).append(", ").append(path).append('\n');
        return path;
    }
}
