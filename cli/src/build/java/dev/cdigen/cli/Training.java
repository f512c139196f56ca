package dev.cdigen.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Runs {@code cdi} on hosts of both kinds, to learn which classes belong in the class cache. */
final class Training {
    private static final Path JAVA_HOME = Path.of(System.getProperty("java.home"));
    private static final String NVIDIA_SMI = """
            #!/bin/sh
            [ "$1" = -L ] && exec echo 'GPU 0: A (UUID: GPU-1)'
            echo '<?xml version="1.0" ?><!DOCTYPE nvidia_smi_log SYSTEM "nvsmi.dtd"><nvidia_smi_log>
              <driver_version>1.0</driver_version>
              <gpu><uuid>GPU-1</uuid><minor_number>0</minor_number>
              <pci><pci_bus_id>00000000:01:00.0</pci_bus_id></pci></gpu></nvidia_smi_log>'
            """;

    private final Path jar;
    private final Path work;
    private final SortedSet<String> classes = new TreeSet<>();
    /** With the number of uses: a class that has one method reference twice needs two cached lambdas. */
    private final SortedMap<String, Long> lambdas = new TreeMap<>();

    Training(Path jar, Path work) {
        this.jar = jar;
        this.work = work.toAbsolutePath();
    }

    /** Returns the list in a form that every Java from 17 reads, whichever one wrote it. */
    List<String> classList(Path goldenSpecs) throws IOException, InterruptedException {
        String jetson = "--snapshot=" + goldenSpecs.resolve("jetson-orin/host.json");
        String server = "--snapshot=" + goldenSpecs.resolve("h100/host.json");
        String output = "--output=" + work.resolve("a.json");
        String prepared = "--prepared-dir=" + work.resolve("prepared");
        cdi(ExitCode.DONE, "generate", jetson, "--format=yaml", "--loader=hooks");
        cdi(ExitCode.DONE, "generate", jetson, output, "--loader=merge", prepared);
        cdi(ExitCode.DONE, "generate", jetson);
        cdi(ExitCode.DONE, "generate", server, output, "--json");
        // Snapshots have all the variety of real hosts, but reading one loads none of the code that reads a disk.
        // Only root can make device nodes, so these read everything and then find the driver not ready.
        Path host = smallHost();
        cdi(
                ExitCode.NOT_READY,
                "generate",
                "--driver-root=" + host,
                "--csv.file=" + host.resolve("l4t.csv"),
                "--mode=csv");
        cdi(
                ExitCode.NOT_READY,
                "generate",
                "--root=" + host,
                "--mode=nvml",
                "--nvidia-smi=" + host.resolve("nvidia-smi"));
        cdi(ExitCode.NOT_READY, "refresh", "--root=" + host);
        List<String> lines = new ArrayList<>(classes);
        lambdas.forEach((line, uses) -> lines.addAll(Collections.nCopies(uses.intValue(), line)));
        return lines;
    }

    private Path smallHost() throws IOException {
        Path root = work.resolve("host");
        Files.createDirectories(root.resolve("dev"));
        write(root.resolve("l4t.csv"), "dev, /dev/nvhost-*\nlib, /usr/lib/lib*\nsym, /usr/lib/libcuda.so.1\n");
        write(root.resolve("etc/ld.so.conf"), "include ld.so.conf.d/*.conf\n");
        write(root.resolve("proc/driver/nvidia/version"), "NVRM version: NVIDIA UNIX Kernel Module  1.0  Release\n");
        write(root.resolve("etc/ld.so.cache"), "glibc-ld.so.cache1.1" + "\0".repeat(28));
        write(root.resolve("nvidia-smi"), NVIDIA_SMI);
        Files.setPosixFilePermissions(root.resolve("nvidia-smi"), PosixFilePermissions.fromString("rwx------"));
        Path lib = Files.createDirectories(root.resolve("usr/lib"));
        Files.copy(JAVA_HOME.resolve("lib").resolve(System.mapLibraryName("java")), lib.resolve("libcuda.so.1.0"));
        Files.createSymbolicLink(lib.resolve("libcuda.so.1"), Path.of("libcuda.so.1.0"));
        Files.copy(lib.resolve("libcuda.so.1.0"), lib.resolve("libGLX_nvidia.so.0"));
        return root;
    }

    private static void write(Path file, String text) throws IOException {
        Files.createDirectories(file.getParent());
        Files.writeString(file, text);
    }

    private void cdi(int expected, String... arguments) throws IOException, InterruptedException {
        Path list = work.resolve("classes");
        Path log = work.resolve("log");
        List<String> command = new ArrayList<>(List.of(
                JAVA_HOME.resolve("bin/java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Xshare:off",
                "-XX:DumpLoadedClassList=" + list,
                "-jar",
                jar.toString()));
        command.addAll(List.of(arguments));
        ProcessBuilder builder =
                new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile());
        builder.environment().put("LC_ALL", "C.UTF-8");
        if (builder.start().waitFor() != expected) {
            throw new IOException(String.join(" ", command) + " failed:\n" + Files.readString(log));
        }
        learn(Files.readAllLines(list));
    }

    /** Later Javas number the classes and add kinds of line that 17 refuses. */
    private void learn(List<String> lines) {
        lines.stream()
                .filter(line -> line.startsWith("@lambda-"))
                .collect(Collectors.groupingBy(String::strip, Collectors.counting()))
                .forEach((line, uses) -> lambdas.merge(line, uses, Math::max));
        lines.stream()
                .filter(line -> !line.startsWith("@") && !line.startsWith("#") && !line.contains(" source: "))
                .forEach(line -> classes.add(line.replaceFirst(" id: .*", "")));
    }
}
