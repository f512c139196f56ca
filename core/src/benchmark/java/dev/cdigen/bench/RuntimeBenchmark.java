package dev.cdigen.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.cdigen.host.Host;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.runtime.RuntimeProgram;
import dev.cdigen.internal.runtime.RuntimeSettings;
import dev.cdigen.internal.runtime.RuntimeTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;

/** The time that our runtime and NVIDIA's add to a call of runc, and to a container's start with a GPU. */
public final class RuntimeBenchmark {
    private static final String USAGE =
            "arguments: NVIDIA_DIRECTORY [SPEC_DIRECTORY [NVIDIA_MODE]]; the start with a GPU"
                    + " needs root, runc, and a directory in which 'cdi generate' wrote this host's spec";
    private static final int RUNS = Integer.getInteger("runs", 101);

    private static final String CONFIG = """
            {"ociVersion": "1.0.2", "root": {"path": "layers/root"},
             "process": {"args": ["/bin/true"], "cwd": "/", "env": ["PATH=/usr/bin"%s], "user": {"uid": 0, "gid": 0}},
             "mounts": [{"destination": "/proc", "type": "proc", "source": "proc"},
                        {"destination": "/dev", "type": "tmpfs", "source": "tmpfs"}],
             "linux": {"namespaces": [{"type": "pid"}, {"type": "ipc"}, {"type": "uts"}, {"type": "mount"}]%s}}
            """;

    /** Each script prints microseconds. Here the real runtime is {@code true}, whose time varies less than runc's. */
    private static final String CALL = """
            start=${EPOCHREALTIME/[.,]/}
            for _ in {1..10}; do "$1" --root state $2 id; done
            echo $(((${EPOCHREALTIME/[.,]/} - start) / 10))
            """;

    /** NVIDIA's runtime edits a config only on {@code create}. The image is an overlay on this machine's root. */
    private static final String START = """
            mount -t tmpfs tmpfs layers
            mkdir layers/{upper,work,root,state}
            mount -t overlay overlay -o lowerdir=/,upperdir=layers/upper,workdir=layers/work layers/root
            id=cdigen-benchmark-$$
            trap 'runc --root layers/state delete --force $id' EXIT
            start=${EPOCHREALTIME/[.,]/}
            "$1" --root layers/state create --bundle "$PWD" $id >&2
            "$1" --root layers/state start $id
            echo $((${EPOCHREALTIME/[.,]/} - start))
            [ "$1" = runc ] || grep -qE '"/dev/(nvidia[0-9]|nvmap|dxg)' config.json
            """;

    private enum Wrapper {
        NONE,
        OURS,
        NVIDIAS
    }

    private final Path scratch;
    private final Path peer;

    private RuntimeBenchmark(Path scratch, Path peer) {
        this.scratch = scratch;
        this.peer = peer;
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        if (args.length < 1) {
            throw new IllegalArgumentException(USAGE);
        }
        RuntimeBenchmark benchmark = new RuntimeBenchmark(
                Files.createTempDirectory("cdigen-benchmark"), Path.of(args[0]).toAbsolutePath());
        try {
            System.out.printf("| Call | Alone | Ours adds | NVIDIA's adds | Ratio |%n|---|--:|--:|--:|--:|%n");
            benchmark.measureCalls();
            if (args.length > 1) {
                benchmark.measureStart(Path.of(args[1]).toAbsolutePath(), args.length > 2 ? args[2] : "auto");
            }
        } finally {
            new ProcessBuilder("rm", "-r", "--one-file-system", benchmark.scratch.toString())
                    .inheritIO()
                    .start()
                    .waitFor();
        }
    }

    private void measureCalls() throws IOException, InterruptedException {
        install("/bin/true", scratch, "auto");
        // About 10 KB, as Docker writes it, of which most is the list of system calls.
        String seccomp = IntStream.range(0, 500)
                .mapToObj("\"system_call_%d\""::formatted)
                .collect(joining(",", ", \"seccomp\": {\"syscalls\": [{\"names\": [", "]}]}"));
        String config = CONFIG.formatted("", seccomp);
        measure("`state`", "/bin/true", config, List.of("bash", "-euc", CALL), "state");
        measure("`create`, no GPU", "/bin/true", config, List.of("bash", "-euc", CALL), "create");
    }

    private void measureStart(Path specs, String mode) throws IOException, InterruptedException {
        install("runc", specs, mode);
        String config = CONFIG.formatted(", \"NVIDIA_VISIBLE_DEVICES=all\"", "");
        measure(
                "`create` and `start`, with a GPU",
                "runc",
                config,
                List.of("unshare", "--mount", "bash", "-euc", START),
                "");
    }

    private void install(String runtime, Path specs, String mode) throws IOException {
        Path table = scratch.resolve("table");
        Files.writeString(table, RuntimeTable.text(Machine.of(Host.local()), List.of(HostPath.of(specs.toString()))));
        RuntimeSettings settings =
                RuntimeSettings.DEFAULTS.withRuntimes(List.of(runtime)).withTable(HostPath.of(table.toString()));
        String processor = System.getProperty("os.arch").replace("amd64", "x86_64");
        Path ours = Files.write(scratch.resolve(RuntimeProgram.RUNTIME), RuntimeProgram.bytes(processor, settings));
        Files.setPosixFilePermissions(ours, PosixFilePermissions.fromString("rwxr-xr-x"));
        Files.createDirectories(scratch.resolve("bundle/layers"));
        Files.writeString(
                scratch.resolve("config.toml"), """
                [nvidia-container-runtime]
                runtimes = ["%s"]
                mode = "%s"
                [nvidia-container-runtime.modes.cdi]
                spec-dirs = ["%s"]
                [nvidia-ctk]
                path = "%s"
                """.formatted(runtime, mode, specs, peer.resolve("nvidia-ctk")));
    }

    /** The three take turns in a random order, so that a machine that gets busier slows them alike. */
    private void measure(String title, String runtime, String config, List<String> script, String command)
            throws IOException, InterruptedException {
        Map<Wrapper, List<Double>> millis = new EnumMap<>(Wrapper.class);
        List<Wrapper> order = new ArrayList<>(List.of(Wrapper.values()));
        Random random = new Random(1);
        for (int turn = 0; turn < RUNS; turn++) {
            Collections.shuffle(order, random);
            for (Wrapper wrapper : order) {
                Files.writeString(scratch.resolve("bundle/config.json"), config);
                // A start soon after another can be 25 ms quicker, so each gets the same predecessor.
                time(script, runtime, command);
                millis.computeIfAbsent(wrapper, unused -> new ArrayList<>())
                        .add(time(script, program(wrapper, runtime), command));
            }
        }
        List<Double> medians = millis.values().stream()
                .map(times -> times.stream().sorted().toList().get(RUNS / 2))
                .toList();
        double alone = medians.get(0);
        double ours = medians.get(1) - alone;
        double nvidias = medians.get(2) - alone;
        System.out.printf(
                Locale.ROOT,
                "| %s | %.2f ms | %.2f ms | %.2f ms | %.3f |%n",
                title,
                alone,
                ours,
                nvidias,
                ours / nvidias);
    }

    private String program(Wrapper wrapper, String runtime) {
        return switch (wrapper) {
            case NONE -> runtime;
            case OURS -> scratch.resolve(RuntimeProgram.RUNTIME).toString();
            case NVIDIAS -> peer.resolve(RuntimeProgram.RUNTIME).toString();
        };
    }

    private double time(List<String> script, String program, String command) throws IOException, InterruptedException {
        List<String> line = new ArrayList<>(script);
        Collections.addAll(line, "benchmark", program, command);
        ProcessBuilder builder = new ProcessBuilder(line)
                .directory(scratch.resolve("bundle").toFile())
                .redirectError(ProcessBuilder.Redirect.INHERIT);
        builder.environment()
                .put(
                        "NVIDIA_CTK_CONFIG_FILE_PATH",
                        scratch.resolve("config.toml").toString());
        builder.environment().merge("PATH", peer.toString(), (path, first) -> first + ":" + path);
        Process process = builder.start();
        process.getOutputStream().close();
        String micros = new String(process.getInputStream().readAllBytes(), UTF_8);
        if (process.waitFor() != 0) {
            throw new IOException(program + " failed, or gave no GPU");
        }
        return Long.parseLong(micros.strip()) / 1000.0;
    }
}
