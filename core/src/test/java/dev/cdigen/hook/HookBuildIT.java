package dev.cdigen.hook;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.cdigen.testing.Exec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HookBuildIT {
    @Test
    void shippedBinariesAreWhatTheSourcesBuild(@TempDir Path output) throws IOException {
        Exec.run(Compiler.SOURCES.resolve("build.sh"), output).requireSuccess();

        for (String processor : List.of("x86_64", "aarch64")) {
            assertArrayEquals(
                    Files.readAllBytes(output.resolve("cdigen-hook-" + processor)),
                    Bundle.shipped(processor),
                    "run core/src/main/c/build.sh on Debian 12, and commit the result");
            String runtime = "cdigen-runtime-" + processor;
            assertArrayEquals(
                    Files.readAllBytes(output.resolve(runtime)),
                    Files.readAllBytes(
                            Compiler.SOURCES.resolveSibling("resources/dev/cdigen/internal/runtime/" + runtime)),
                    "run core/src/main/c/build.sh on Debian 12, and commit the result");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"hook", "runtime"})
    void gccsAnalyserFindsNothing(String program, @TempDir Path output) throws IOException {
        Compiler.run(
                Compiler.filesOf(program),
                "gcc-12",
                "-fanalyzer",
                "-Werror",
                "-I" + Compiler.SOURCES,
                "-ffreestanding",
                "-nostdlib",
                "-o",
                output.resolve(program));
    }

    @ParameterizedTest
    @ValueSource(strings = {"hook", "runtime"})
    void cppcheckFindsNothing(String program) throws IOException {
        Compiler.run(
                Compiler.filesOf(program),
                "cppcheck",
                "--quiet",
                "-I" + Compiler.SOURCES,
                "--enable=warning,portability,performance",
                "--error-exitcode=1",
                "--platform=unix64",
                "-D__x86_64__");
    }
}
