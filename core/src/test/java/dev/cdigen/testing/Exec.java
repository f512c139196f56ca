package dev.cdigen.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;

/** A finished run of another program. */
public record Exec(int exitCode, String out, String err) {
    private static final Duration TIME_LIMIT = Duration.ofMinutes(10);

    /** Runs the program named by the text of the first argument. */
    public static Exec run(Object... command) throws IOException {
        return run(
                new ProcessBuilder(Arrays.stream(command).map(Object::toString).toList()));
    }

    public static Exec run(ProcessBuilder builder) throws IOException {
        Path out = Files.createTempFile("cdigen", ".out");
        Path err = Files.createTempFile("cdigen", ".err");
        Process process =
                builder.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
        try {
            process.getOutputStream().close();
            assertTrue(process.waitFor(TIME_LIMIT.toSeconds(), TimeUnit.SECONDS), () -> builder.command() + " hangs");
            return new Exec(
                    process.exitValue(),
                    new String(Files.readAllBytes(out), UTF_8),
                    new String(Files.readAllBytes(err), UTF_8));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException(builder.command().toString());
        } finally {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly();
            Files.delete(out);
            Files.delete(err);
        }
    }

    /** Returns standard output, and fails the test unless the program succeeded. */
    public String requireSuccess() {
        assertEquals(0, exitCode, out + err);
        return out;
    }
}
