package dev.cdigen.hook;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.cdigen.testing.Exec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HookBuildIT {
    @Test
    void shippedBinariesAreWhatTheSourcesBuild(@TempDir Path output) throws IOException {
        Exec.run(Compiler.SOURCES.resolve("build.sh"), output).requireSuccess();

        for (String processor : List.of("x86_64", "aarch64")) {
            assertArrayEquals(
                    Files.readAllBytes(output.resolve("cdigen-hook-" + processor)),
                    Bundle.shipped(processor),
                    "run core/src/main/c/build.sh on Debian 12, and commit the result");
        }
    }

    @Test
    void gccsAnalyserFindsNothing(@TempDir Path output) throws IOException {
        Compiler.run(
                Compiler.filesOf("hook"),
                "gcc-12",
                "-fanalyzer",
                "-Werror",
                "-I" + Compiler.SOURCES,
                "-ffreestanding",
                "-nostdlib",
                "-o",
                output.resolve("hook"));
    }

    @Test
    void cppcheckFindsNothing() throws IOException {
        Compiler.run(
                Compiler.filesOf("hook"),
                "cppcheck",
                "--quiet",
                "-I" + Compiler.SOURCES,
                "--enable=warning,portability,performance",
                "--error-exitcode=1",
                "--platform=unix64",
                "-D__x86_64__");
    }
}
