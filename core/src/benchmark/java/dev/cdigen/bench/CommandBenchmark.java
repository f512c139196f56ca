package dev.cdigen.bench;

import dev.cdigen.internal.host.HostPath;
import dev.cdigen.testing.Exec;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Hosts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * Times an installed {@code cdi} beside a given {@code nvidia-ctk}, in turns, and prints the medians as a table.
 * {@code docs/performance.md} says how to run it.
 */
public final class CommandBenchmark {
    private static final String USAGE = "arguments: CDI NVIDIA_CTK [JETSON_ROOT]; needs root, for mknod, and GNU time";

    private record Sample(double wallMillis, double peakMegabytes) {}

    private final String cdi;
    private final String peer;
    private final Path scratch;

    private CommandBenchmark(String cdi, String peer, Path scratch) {
        this.cdi = cdi;
        this.peer = peer;
        this.scratch = scratch;
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        if (args.length < 2) {
            throw new IllegalArgumentException(USAGE);
        }
        Path scratch = Files.createTempDirectory("cdigen-benchmark");
        try {
            new CommandBenchmark(args[0], args[1], scratch)
                    .runAll(Stream.of(args).skip(2).map(Path::of).toList());
        } finally {
            FakeHost.in(scratch).remove("/");
        }
    }

    private void runAll(List<Path> roots) throws IOException, InterruptedException {
        System.out.println("| Work | cdi | nvidia-ctk | Ratio of times |\n|---|--:|--:|--:|");
        if (Files.exists(Path.of("/proc/driver/nvidia/gpus"))) {
            compare("This host", 21, List.of());
            // No lists can be timed here, since this GPU would count as a Jetson's discrete one.
            return;
        }
        for (Path root : roots) {
            compare(root.toString(), 21, csvOptions(root.toAbsolutePath()));
        }
        for (int times : List.of(1, 10, 100)) {
            compare(times * ListedJetson.ROWS + " rows", times == 1 ? 21 : 7, csvOptions(lay(times)));
        }
    }

    private Path lay(int times) throws IOException {
        FakeHost host = ListedJetson.lay(FakeHost.in(Files.createDirectory(scratch.resolve("jetson" + times))), times);
        for (HostPath node : host.specialFiles().keySet()) {
            Path file = host.localPath(node).orElseThrow();
            Files.delete(file);
            Exec.run("mknod", file, "c", 1, 3).requireSuccess();
        }
        return host.root();
    }

    static List<String> csvOptions(Path root) {
        String lists = root + Hosts.LISTS;
        return List.of(
                "--mode=csv",
                "--driver-root=" + root,
                "--csv.file=" + lists + "/devices.csv",
                "--csv.file=" + lists + "/drivers.csv");
    }

    private void compare(String work, int runs, List<String> options) throws IOException, InterruptedException {
        List<Sample> ours = new ArrayList<>();
        List<Sample> theirs = new ArrayList<>();
        for (int run = 0; run < runs; run++) {
            ours.add(time(List.of(cdi), options));
            theirs.add(time(List.of(peer, "cdi"), options));
        }
        Sample us = median(ours);
        Sample them = median(theirs);
        System.out.printf(
                Locale.ROOT,
                "| %s | %.0f ms, %.0f MB | %.0f ms, %.0f MB | %.2f |%n",
                work,
                us.wallMillis(),
                us.peakMegabytes(),
                them.wallMillis(),
                them.peakMegabytes(),
                us.wallMillis() / them.wallMillis());
    }

    private Sample time(List<String> program, List<String> options) throws IOException, InterruptedException {
        Path memory = scratch.resolve("memory");
        List<String> command = new ArrayList<>(List.of("time", "--format=%M", "--output=" + memory));
        command.addAll(program);
        command.addAll(List.of("generate", "--format=json"));
        command.addAll(options);
        ProcessBuilder builder = new ProcessBuilder(command)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectError(ProcessBuilder.Redirect.DISCARD);
        long start = System.nanoTime();
        if (builder.start().waitFor() != 0) {
            throw new IOException("failed: " + String.join(" ", command));
        }
        return new Sample(
                (System.nanoTime() - start) / 1e6,
                Long.parseLong(Files.readString(memory).strip()) / 1024.0);
    }

    private static Sample median(List<Sample> samples) {
        int middle = samples.size() / 2;
        return new Sample(
                samples.stream().mapToDouble(Sample::wallMillis).sorted().toArray()[middle],
                samples.stream().mapToDouble(Sample::peakMegabytes).sorted().toArray()[middle]);
    }
}
