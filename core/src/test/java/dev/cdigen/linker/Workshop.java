package dev.cdigen.linker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.cdigen.testing.Exec;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Compiles the small real programs and libraries of the live tests, each once. */
final class Workshop {
    /** What is linked against the oldest glibc runs on all of them. */
    private static final List<String> GCC = List.of(
            "gcc",
            "--sysroot=" + Glibc.sysroot("2.17"),
            "-B" + Glibc.sysroot("2.17") + "/usr/lib64",
            "-idirafter/usr/include/x86_64-linux-gnu",
            "-Wl,--no-as-needed");

    private final Path directory;
    private final Map<List<String>, byte[]> built = new HashMap<>();

    Workshop(Path directory) {
        this.directory = directory;
    }

    static String resource(String name) throws IOException {
        try (InputStream in = requireNonNull(Workshop.class.getResourceAsStream(name), name)) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }

    /** Returns a library whose function {@code symbol} returns {@code text}, which also makes its bytes its own. */
    byte[] library(String soname, String symbol, String text) throws IOException {
        return library(soname, function(symbol, text));
    }

    /** Returns a {@code libcuda.so.1} that answers with {@code text}, and has the note of Orin's compat drivers. */
    byte[] orinCompat(String cudaVersion, String text) throws IOException {
        return library("libcuda.so.1", function("driver", text) + """
                __attribute__((section(".note.cuda.fwd_compatibility"), aligned(4), used))
                static const struct { int sizes[2], type; char owner[20], json[64]; } note =
                    {{19, 64}, 1, "NVIDIA Corporation", "{\\"format\\":1,\\"CUDA version\\":\\"%s\\"}"};
                """.formatted(cudaVersion));
    }

    private byte[] library(String soname, String source) throws IOException {
        return compile(GCC, source, List.of("-shared", "-fPIC", "-Wl,-soname," + soname));
    }

    private static String function(String symbol, String text) {
        return "const char *%s(void) { return \"%s\"; }".formatted(symbol, text);
    }

    /** Returns a {@code libcuda.so.1} that needs libm, and that passes on the answer of {@code dependency}. */
    byte[] libcuda(byte[] dependency, String... options) throws IOException {
        Path linked = Files.write(Files.createTempFile(directory, "dependency", ".so"), dependency);
        List<String> all =
                new ArrayList<>(List.of("-shared", "-fPIC", "-Wl,-soname,libcuda.so.1", linked.toString(), "-lm"));
        Collections.addAll(all, options);
        return compile(GCC, "const char *answer(void); const char *driver(void) { return answer(); }", all);
    }

    byte[] probe(String... options) throws IOException {
        return compile(
                GCC,
                resource("probe.c"),
                Stream.concat(Stream.of("-std=gnu11", "-ldl"), Stream.of(options))
                        .toList());
    }

    byte[] muslProbe(String... options) throws IOException {
        return compile(List.of("musl-gcc"), resource("probe.c"), List.of(options));
    }

    private byte[] compile(List<String> compiler, String source, List<String> options) throws IOException {
        Path output = directory.resolve("output");
        List<String> command = new ArrayList<>(compiler);
        Collections.addAll(
                command,
                "-O1",
                "-o",
                output.toString(),
                directory.resolve("source.c").toString());
        command.addAll(options);
        List<String> key = Stream.concat(Stream.of(source), command.stream()).toList();
        if (!built.containsKey(key)) {
            Files.writeString(directory.resolve("source.c"), source);
            Exec.run(new ProcessBuilder(command)).requireSuccess();
            built.put(key, Files.readAllBytes(output));
        }
        return requireNonNull(built.get(key));
    }
}
