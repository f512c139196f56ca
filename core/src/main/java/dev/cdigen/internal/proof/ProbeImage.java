package dev.cdigen.internal.proof;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.cdigen.internal.edit.ScratchDirectory;
import dev.cdigen.internal.elf.SystemDirectories;
import dev.cdigen.internal.host.Elf;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Resolved;
import dev.cdigen.internal.host.Tree;
import dev.cdigen.internal.text.Text;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * A root file system with the probe, which is built from {@code core/src/main/c/probe}, and the host's loader and C
 * library. It has nothing of the driver, so the probe finds {@code libcuda.so.1} only if the engine delivers it.
 *
 * @param files the content of each, by its path without the first slash
 * @param variables what a program of this image needs in its environment
 * @param hostLoader runs the probe outside a container
 */
record ProbeImage(SortedMap<String, byte[]> files, List<String> variables, HostPath hostLoader) {
    static final String PROBE = "/probe";

    /** What every ordinary image has, and so what a driver expects to find. The first tells glibc's directory. */
    private static final List<String> LIBRARIES = List.of(
            "libc.so.6", "libdl.so.2", "libm.so.6", "libpthread.so.0", "librt.so.1", "libgcc_s.so.1", "libstdc++.so.6");

    /** Nix's loader reads no {@code /etc/ld.so.cache}, so images built with Nix name this directory themselves. */
    private static final String NIX_DRIVER_PATH = "LD_LIBRARY_PATH=/run/opengl-driver/lib:/usr/lib";

    private static final int CACHE_HEADER_SIZE = 48;
    private static final int TAR_BLOCK = 512;

    /** Returns nothing for a host without glibc, or with a processor for which NVIDIA has no driver. */
    static Optional<ProbeImage> of(Tree host) throws IOException {
        Optional<Elf> shell = elf(host, HostPath.of("/bin/sh"));
        int machine = shell.map(Elf::machine).orElse(0);
        if (machine != Elf.X86_64 && machine != Elf.AARCH64) {
            return Optional.empty();
        }
        String interpreter = machine == Elf.X86_64 ? "/lib64/ld-linux-x86-64.so.2" : "/lib/ld-linux-aarch64.so.1";
        // NixOS has only a stub at the usual path.
        String hostsOwn = shell.map(Elf::interpreter)
                .filter(path -> path.contains("/ld-linux"))
                .orElse(interpreter);
        Optional<HostPath> loader = host.findFile(HostPath.of(hostsOwn)).map(Resolved::path);
        Optional<HostPath> directory =
                loader.isEmpty() ? Optional.empty() : libraryDirectory(host, loader.get(), shell.orElseThrow());
        if (loader.isEmpty() || directory.isEmpty()) {
            return Optional.empty();
        }
        SortedMap<String, byte[]> files = new TreeMap<>();
        String processor = machine == Elf.X86_64 ? "x86_64" : "aarch64";
        files.put(PROBE.substring(1), Text.resourceBytes(ProbeImage.class, "cdigen-probe-" + processor));
        files.put(interpreter.substring(1), host.machine().read(loader.get()));
        for (String name : LIBRARIES) {
            HostPath library = directory.get().append(name);
            Optional<Resolved> file = host.findFile(library);
            if (file.isPresent()) {
                files.put(
                        library.toString().substring(1),
                        host.machine().read(file.get().path()));
            }
        }
        // The hooks add the driver to an image's cache, so there is one, with no entries.
        files.put("etc/ld.so.cache", Arrays.copyOf(ascii("glibc-ld.so.cache1.1"), CACHE_HEADER_SIZE));
        files.put("etc/ld.so.conf", ascii("include /etc/ld.so.conf.d/*.conf\n"));
        return Optional.of(new ProbeImage(
                files,
                loader.get().startsWith(HostPath.NIX_STORE) ? List.of(NIX_DRIVER_PATH) : List.of(),
                loader.get()));
    }

    /** Returns the directory of the loader's own libc, which it searches without a cache. */
    private static Optional<HostPath> libraryDirectory(Tree host, HostPath loader, Elf like) throws IOException {
        List<HostPath> directories = new ArrayList<>(List.of(loader.parent()));
        SystemDirectories.all().forEach(directory -> directories.add(HostPath.of(directory)));
        for (HostPath directory : directories) {
            if (elf(host, directory.append(LIBRARIES.get(0))).filter(like::fits).isPresent()) {
                return Optional.of(directory);
            }
        }
        return Optional.empty();
    }

    private static Optional<Elf> elf(Tree host, HostPath path) throws IOException {
        Optional<Resolved> file = host.findFile(path);
        return file.isEmpty() ? Optional.empty() : host.machine().elf(file.get().path());
    }

    /** Writes it as the directory {@code name}. */
    Path unpack(ScratchDirectory scratch, String name) throws IOException {
        for (Map.Entry<String, byte[]> file : files.entrySet()) {
            scratch.write(name + "/" + file.getKey(), file.getValue());
        }
        return scratch.path().resolve(name);
    }

    /** Returns it as a POSIX ustar archive. The tar library is an optional dependency, which the doctor cannot count on. */
    byte[] tar() {
        ByteArrayOutputStream tar = new ByteArrayOutputStream();
        files.forEach((path, content) -> {
            tar.writeBytes(tarHeader(path, content.length));
            tar.writeBytes(content);
            tar.writeBytes(new byte[Math.floorMod(-content.length, TAR_BLOCK)]);
        });
        tar.writeBytes(new byte[2 * TAR_BLOCK]);
        return tar.toByteArray();
    }

    private static byte[] tarHeader(String path, int size) {
        byte[] header = new byte[TAR_BLOCK];
        int slash = path.lastIndexOf('/');
        put(header, 0, path.substring(slash + 1));
        // The mode, owner, group, size and time, a blank checksum, and the type of a regular file.
        put(header, 100, String.format(Locale.ROOT, "%07o\0%07o\0%07o\0%011o\0%011o\0%8s0", 0755, 0, 0, size, 0, ""));
        put(header, 257, "ustar\0" + "00");
        put(header, 345, path.substring(0, Math.max(slash, 0)));
        int checksum = 0;
        for (byte value : header) {
            checksum += Byte.toUnsignedInt(value);
        }
        put(header, 148, String.format(Locale.ROOT, "%06o\0", checksum));
        return header;
    }

    private static void put(byte[] header, int offset, String field) {
        System.arraycopy(ascii(field), 0, header, offset, field.length());
    }

    private static byte[] ascii(String text) {
        return text.getBytes(US_ASCII);
    }
}
