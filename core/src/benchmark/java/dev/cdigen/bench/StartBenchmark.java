package dev.cdigen.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cdigen.spec.Spec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;

/**
 * Times a container's start with each loader's spec and with a given {@code nvidia-ctk}'s, in shuffled turns, and prints
 * the medians as a table. {@code docs/performance.md} says how to run it.
 */
public final class StartBenchmark {
    private static final String USAGE =
            "arguments: CDI NVIDIA_CTK [JETSON_ROOT]; needs root, runc, and a GPU or a root with a Jetson's lists";
    private static final String NO_DEVICE = "No device";
    private static final String PEER = "nvidia-ctk";
    private static final int RUNS = Integer.getInteger("runs", 101);

    private static final String CONFIG = """
            {"ociVersion": "1.0.2", "root": {"path": "layers/root"},
             "process": {"args": ["/bin/true"], "cwd": "/", "env": ["PATH=/usr/bin"], "user": {"uid": 0, "gid": 0}},
             "mounts": [{"destination": "/proc", "type": "proc", "source": "proc"},
                        {"destination": "/dev", "type": "tmpfs", "source": "tmpfs"}],
             "linux": {"namespaces": [{"type": "pid"}, {"type": "ipc"}, {"type": "uts"}, {"type": "mount"}]}}
            """;

    /**
     * Gives the bundle a fresh overlay of this machine's root, and prints the microseconds that runc takes. The merge
     * hook exits with 0 even when it gives up, so its work is checked.
     */
    private static final String START = """
            cd "$1"
            mount -t tmpfs tmpfs layers
            mkdir layers/{upper,work,root,state}
            mount -t overlay overlay -o lowerdir=/,upperdir=layers/upper,workdir=layers/work layers/root
            start=${EPOCHREALTIME/[.,]/}
            runc --root layers/state run "cdigen-benchmark-$$" >&2
            echo $((${EPOCHREALTIME/[.,]/} - start))
            if grep -q cdigen-hook config.json; then grep -q cdi-nvidia/libcuda layers/root/etc/ld.so.cache; fi
            """;

    private final String cdi;
    private final Path scratch;
    private final Map<String, List<Double>> millis = new LinkedHashMap<>();

    private StartBenchmark(String cdi, Path scratch) {
        this.cdi = cdi;
        this.scratch = scratch;
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        if (args.length < 2) {
            throw new IllegalArgumentException(USAGE);
        }
        Path scratch = Files.createTempDirectory("cdigen-benchmark");
        try {
            StartBenchmark benchmark = new StartBenchmark(args[0], scratch);
            benchmark.prepare(
                    Path.of(args[1]).toAbsolutePath(),
                    args.length > 2
                            ? CommandBenchmark.csvOptions(Path.of(args[2]).toAbsolutePath())
                            : List.of());
            benchmark.measure();
            benchmark.print();
        } finally {
            run(List.of("rm", "-r", "--one-file-system", scratch.toString()));
        }
    }

    private void prepare(Path peer, List<String> hostOptions) throws IOException, InterruptedException {
        bundle(NO_DEVICE);
        String hook = "--nvidia-cdi-hook-path=" + peer.resolveSibling("nvidia-cdi-hook");
        String prepared = "--prepared-dir=" + scratch.resolve("prepared");
        String snapshot = scratch.resolve("host.json").toString();
        run(concat(List.of(cdi, "scan", "--output=" + snapshot), hostOptions));
        for (String loader : List.of("merge", "mounts", "env", "hooks")) {
            String own = loader.equals("hooks") ? hook : prepared;
            inject(loader, List.of(cdi, "generate", "--loader=" + loader, own), hostOptions);
        }
        inject(
                "merge from a snapshot",
                List.of(cdi, "generate", "--loader=merge", prepared, "--snapshot=" + snapshot),
                hostOptions);
        inject(PEER, List.of(peer.toString(), "cdi", "generate", "--format=json", hook), hostOptions);
    }

    private Path bundle(String name) throws IOException {
        millis.put(name, new ArrayList<>());
        Files.createDirectories(scratch.resolve(name).resolve("layers"));
        return Files.writeString(scratch.resolve(name).resolve("config.json"), CONFIG);
    }

    private void inject(String name, List<String> generator, List<String> hostOptions)
            throws IOException, InterruptedException {
        Path config = bundle(name);
        Path specs = Files.createDirectory(config.resolveSibling("cdi"));
        run(concat(concat(generator, hostOptions), List.of("--output=" + specs.resolve("nvidia.json"))));
        run(List.of(
                cdi,
                "inject",
                "--spec-dir=" + specs,
                "--output=" + config,
                "--device=nvidia.com/gpu=all",
                config.toString()));
    }

    private void measure() throws IOException, InterruptedException {
        List<String> order = new ArrayList<>(millis.keySet());
        Random random = new Random(1);
        // The prepared directory may hold fresh copies, which the kernel would otherwise write out meanwhile.
        run(List.of("sync"));
        for (int turn = 0; turn < RUNS; turn++) {
            Collections.shuffle(order, random);
            for (String name : order) {
                // A start soon after another can be 25 ms quicker, so each gets the same predecessor.
                start(NO_DEVICE);
                millis.get(name).add(start(name));
            }
        }
    }

    /** Returns the milliseconds. */
    private double start(String name) throws IOException, InterruptedException {
        String bundle = scratch.resolve(name).toString();
        String micros = run(List.of("unshare", "--mount", "bash", "-euc", START, "start", bundle));
        return Long.parseLong(micros.strip()) / 1000.0;
    }

    private void print() throws IOException {
        double base = median(NO_DEVICE);
        System.out.printf(
                Locale.ROOT,
                "| Spec | Mounts | Time added to %.1f ms | Ratio | Ratio of means |%n|---|--:|--:|--:|--:|%n",
                base);
        for (String name : millis.keySet().stream().skip(1).toList()) {
            Spec spec = Spec.parse(Files.readString(scratch.resolve(name).resolve("cdi/nvidia.json")), name);
            double added = median(name) - base;
            System.out.printf(
                    Locale.ROOT,
                    "| %s | %d | %.1f ms | %.2f | %.2f |%n",
                    name,
                    spec.edits().mounts().size(),
                    added,
                    added / (median(PEER) - base),
                    (mean(name) - mean(NO_DEVICE)) / (mean(PEER) - mean(NO_DEVICE)));
        }
    }

    private double median(String name) {
        return millis.get(name).stream().sorted().toList().get(RUNS / 2);
    }

    /** A check on the median, which misleads if the times fall into two groups. */
    private double mean(String name) {
        return millis.get(name).stream()
                .mapToDouble(Double::doubleValue)
                .average()
                .orElseThrow();
    }

    private static List<String> concat(List<String> first, List<String> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }

    /** Returns standard output. It needs no test library, so that it runs with the archive's own Java. */
    private static String run(List<String> command) throws IOException, InterruptedException {
        Process process = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        process.getOutputStream().close();
        String out = new String(process.getInputStream().readAllBytes(), UTF_8);
        if (process.waitFor() != 0) {
            throw new IOException("failed: " + String.join(" ", command));
        }
        return out;
    }
}
