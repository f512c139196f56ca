package dev.cdigen.internal.host;

import dev.cdigen.internal.text.Text;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** Asks a program for its {@code --version}, which is a line or two and so fits in the pipe until it is read. */
final class VersionOutput {
    /** At boot, a Jetson may take many seconds to read a large program from its SD card. */
    private static final long SECONDS = 20;

    private VersionOutput() {}

    /** Returns what it printed; nothing if it fails, hangs or cannot be started. */
    static Optional<String> of(Path program) throws InterruptedIOException {
        ProcessBuilder command =
                new ProcessBuilder(program.toString(), "--version").redirectError(ProcessBuilder.Redirect.DISCARD);
        try {
            Process process = command.start();
            try (InputStream output = process.getInputStream()) {
                process.getOutputStream().close();
                return process.waitFor(SECONDS, TimeUnit.SECONDS) && process.exitValue() == 0
                        ? Optional.of(Text.decode(output.readNBytes(output.available())))
                        : Optional.empty();
            } finally {
                process.destroyForcibly();
            }
        } catch (IOException cannotRun) {
            return Optional.empty();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted while running " + program);
        }
    }
}
