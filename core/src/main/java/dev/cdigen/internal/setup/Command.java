package dev.cdigen.internal.setup;

import dev.cdigen.internal.text.Text;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * How a program of the local host ended. It is for programs that print little.
 *
 * @param output its standard output and error, or why it did not run
 */
record Command(boolean succeeded, String output) {
    static Command run(Duration limit, List<String> words) throws InterruptedIOException {
        try {
            Process process =
                    new ProcessBuilder(words).redirectErrorStream(true).start();
            try (InputStream output = process.getInputStream()) {
                process.getOutputStream().close();
                return process.waitFor(limit.toSeconds(), TimeUnit.SECONDS)
                        ? new Command(process.exitValue() == 0, Text.decode(output.readNBytes(output.available())))
                        : new Command(false, "no answer within " + limit.toSeconds() + " s");
            } finally {
                process.destroyForcibly();
            }
        } catch (IOException cannotRun) {
            return new Command(false, String.valueOf(cannotRun.getMessage()));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted while running " + words.get(0));
        }
    }
}
