package dev.cdigen.hook;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.testing.Exec;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs {@code fuzz.c} under AddressSanitizer and UndefinedBehaviorSanitizer. */
class ParserFuzzIT {
    private static final long SEED = Long.getLong("cdigen.fuzz.seed", 1);
    private static final long ROUNDS = Long.getLong("cdigen.fuzz.rounds", 50_000);

    @TempDir
    static Path scratch;

    @BeforeAll
    static void build() throws IOException {
        build("hook", List.of());
        build("runtime", Compiler.filesIn(Compiler.SOURCES.resolve("runtime/edit")));
    }

    private static void build(String program, List<String> ownFiles) throws IOException {
        List<String> files = new ArrayList<>(ownFiles);
        files.addAll(Compiler.filesIn(Compiler.SOURCES.resolve("parse")));
        Compiler.run(
                files,
                "gcc-12",
                "-O1",
                "-g",
                "-Wall",
                "-Werror",
                "-fsanitize=address,undefined",
                "-fno-sanitize-recover=all",
                "-I" + Compiler.SOURCES,
                "-o",
                scratch.resolve(program),
                Compiler.TEST_SOURCES.resolve("fuzz.c"),
                Compiler.TEST_SOURCES.resolve("fuzz_" + program + ".c"));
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
    void aSonameIsReadWithinItsFile() throws IOException {
        fuzz("soname", List.of(new Compiler(scratch, "gcc").library("libown.so.1")));
    }

    @Test
    void aConfIsReadWithinItsText() throws IOException {
        fuzz("conf", List.of("# A note\n /usr/local/lib/ =libc6\r\ninclude\ta d/l?b*.c*f # *\n/opt".getBytes(UTF_8)));
    }

    @Test
    void jsonIsReadWithinItsText() throws IOException {
        String config = """
                {"a": [1, -2.5e3, true, null, {"b": "\\"}"}], "root": {"path": "/r\\u00e9\\u2028\\n\\\\", "readonly": false}}""";
        String deep = "{\"a\": " + "[".repeat(3000) + "]".repeat(3000) + "}";

        fuzz("json", List.of(config.getBytes(UTF_8), deep.getBytes(UTF_8)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"config", "table", "checkpoint"})
    void theRuntimeWritesJsonOrRefuses(String file) throws IOException {
        String config = """
                {"process": {"env": ["NVIDIA_VISIBLE_DEVICES=all", "NVIDIA_MOFED=enabled", "A=\\u00e9"], "user": {"uid": 5},
                  "capabilities": {"bounding": ["CAP_KILL"]}},
                 "mounts": [{"source": "/k/pods/u/containers/c/1", "destination": "/a/../b"}%s],
                 "annotations": {"cdi.k8s.io/a": "nvidia.com/gpu=0"}, "hooks": {"prestart": [%s]},
                 "linux": {"devices": [{"path": "/dev/x"}], "resources": {"devices": null}}}""";
        String byDocker = config.formatted("", "{\"path\": \"/nvidia-container-runtime-hook\"}");
        String byCtr = config.formatted(
                "", "{\"args\": [\"c\", \"oci-hook\", \"--\", \"/nvidia-container-cli\", \"--device=0, 1\"]}");
        String byMount = config.formatted(
                ", {\"source\": \"/dev/null\", \"destination\": \"/var/run/nvidia-container-devices/cdi/nvidia.com/gpu/0\"}",
                "");
        Map<String, String> sound = Map.of(
                "config",
                byDocker,
                "table",
                Files.readString(Project.ROOT.resolve("core/src/test/resources/runtime-v1/table"))
                        .replaceAll("\\s", ""),
                "checkpoint",
                """
                {"Data": {"PodDeviceEntries": [{"PodUID": "u", "ContainerName": "c", "ResourceName": "nvidia.com/gpu",
                 "DeviceIDs": {"0": ["0::1", "1"]}, "AllocResp": "ChcKDE5WSURJQV9NT0ZFRBIHZW5hYmxlZA=="}]}}""");
        List<String> samples = file.equals("config") ? List.of(byDocker, byCtr, byMount) : List.of(sound.get(file));

        fuzz(
                "runtime",
                file,
                ROUNDS / 5,
                sound,
                samples.stream().map(each -> each.getBytes(UTF_8)).toList());
    }

    private static void fuzz(String parser, List<byte[]> samples) throws IOException {
        fuzz("hook", parser, ROUNDS, Map.of(), samples);
    }

    private static void fuzz(
            String program, String parser, long rounds, Map<String, String> variables, List<byte[]> samples)
            throws IOException {
        // AddressSanitizer cannot always place its memory where a kernel randomises many bits of an address.
        List<Object> line = new ArrayList<>(List.of("setarch", "-R", "env"));
        variables.forEach((name, value) -> line.add(name + "=" + value));
        line.addAll(List.of(scratch.resolve(program), parser, SEED, rounds));
        for (byte[] sample : samples) {
            line.add(Files.write(Files.createTempFile(scratch, parser, ""), sample));
        }

        long accepted = Long.parseLong(Exec.run(line.toArray()).requireSuccess().strip());

        assertTrue(accepted > rounds / 100 && accepted < rounds * 9 / 10, accepted + " is too one-sided to show much");
    }
}
