package dev.cdigen.hook;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.testing.Exec;
import dev.cdigen.testing.FakeHost;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs {@code fuzz.c} under AddressSanitizer and UndefinedBehaviorSanitizer. */
class ParserFuzzIT {
    private static final long SEED = Long.getLong("cdigen.fuzz.seed", 1);
    private static final long ROUNDS = Long.getLong("cdigen.fuzz.rounds", 50_000);

    @TempDir
    static Path scratch;

    @BeforeAll
    static void build() throws IOException {
        Compiler.run(
                Compiler.filesIn(Compiler.SOURCES.resolve("parse")),
                "gcc-12",
                "-O1",
                "-g",
                "-Wall",
                "-Werror",
                "-fsanitize=address,undefined",
                "-fno-sanitize-recover=all",
                "-I" + Compiler.SOURCES,
                "-o",
                scratch.resolve("fuzz"),
                Compiler.TEST_SOURCES.resolve("fuzz.c"));
    }

    @Test
    void aCacheIsRefusedOrKeepsItsOtherEntries() throws IOException {
        Compiler compiler = new Compiler(scratch, "gcc");
        FakeHost image =
                FakeHost.in(Files.createDirectory(scratch.resolve("image"))).file("/etc/ld.so.conf", "/a\n/b\n");
        for (String path : List.of(
                "/a/libcuda.so.1",
                "/b/libcuda.so.1",
                "/a/libm.so.6",
                "/a/glibc-hwcaps/x86-64-v2/libm.so.6",
                "/b/lib7.so")) {
            image.file(path, compiler.library(Path.of(path).getFileName().toString()), "rwxr-xr-x");
        }
        List<byte[]> samples = new ArrayList<>();
        for (String format : List.of("new", "compat", "old")) {
            Exec.run("/sbin/ldconfig", "-r", image.root(), "-c", format).requireSuccess();
            samples.add(Files.readAllBytes(image.root().resolve("etc/ld.so.cache")));
        }

        fuzz("cache", samples);
    }

    @Test
    void aLibrarysNoteIsReadWithinItsFile() throws IOException {
        String note = "{\"format\":1,\"CUDA version\":\"13.1\",\"driver\":[535,570,580],\"device\":[1,2]}";

        fuzz("compat", List.of(new Compiler(scratch, "gcc").libraryWithNote(note)));
    }

    @Test
    void jsonIsReadWithinItsText() throws IOException {
        String config = """
                {"a": [1, -2.5e3, true, null, {"b": "\\"}"}], "root": {"path": "/r\\u00e9\\u2028\\n\\\\", "readonly": false}}""";
        String deep = "{\"a\": " + "[".repeat(3000) + "]".repeat(3000) + "}";

        fuzz("json", List.of(config.getBytes(UTF_8), deep.getBytes(UTF_8)));
    }

    private static void fuzz(String parser, List<byte[]> samples) throws IOException {
        // AddressSanitizer cannot always place its memory where a kernel randomises many bits of an address.
        List<Object> line = new ArrayList<>(List.of("setarch", "-R", scratch.resolve("fuzz"), parser, SEED, ROUNDS));
        for (byte[] sample : samples) {
            line.add(Files.write(Files.createTempFile(scratch, parser, ""), sample));
        }

        long accepted = Long.parseLong(Exec.run(line.toArray()).requireSuccess().strip());

        assertTrue(accepted > ROUNDS / 100 && accepted < ROUNDS * 9 / 10, accepted + " is too one-sided to show much");
    }
}
