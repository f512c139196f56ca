package dev.cdigen.internal.host;

import dev.cdigen.internal.text.Text;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * The result of running a program of the local host. This is the only class that starts a process.
 *
 * @param exitStatus -1 unless the program {@linkplain Outcome#EXITED exited}
 * @param output what the program printed if it exited, and otherwise why it did not
 */
public record Subprocess(Outcome outcome, int exitStatus, String output) {
    private static final int MAX_OUTPUT_BYTES = 8 << 20;
    private static final int POLL_MILLIS = 10;

    /** How the run ended. */
    public enum Outcome {
        EXITED,
        IO_FAILED,
        TIMED_OUT,
        TOO_MUCH_OUTPUT
    }

    /** Runs a command with empty input, and keeps only its standard output. */
    public static Subprocess run(Duration timeout, List<String> command) throws InterruptedIOException {
        return run(timeout, new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.DISCARD));
    }

    /** Runs a command with empty input, and keeps its standard output and standard error together. */
    public static Subprocess runWithStderr(Duration timeout, List<String> command) throws InterruptedIOException {
        return run(timeout, new ProcessBuilder(command).redirectErrorStream(true));
    }

    public boolean succeeded() {
        return exitStatus == 0;
    }

    private static Subprocess run(Duration timeout, ProcessBuilder command) throws InterruptedIOException {
        try {
            Process process = command.start();
            try {
                process.getOutputStream().close();
                return await(process, timeout);
            } finally {
                if (process.isAlive()) {
                    process.descendants().forEach(ProcessHandle::destroyForcibly);
                }
                process.destroyForcibly();
            }
        } catch (IOException e) {
            return new Subprocess(Outcome.IO_FAILED, -1, String.valueOf(e.getMessage()));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException(
                    "interrupted while running " + command.command().get(0));
        }
    }

    /** Reads without blocking, because a daemon that the program started may keep the pipe open after it exits. */
    private static Subprocess await(Process process, Duration timeout) throws IOException, InterruptedException {
        long start = System.nanoTime();
        InputStream pipe = process.getInputStream();
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        while (System.nanoTime() - start < timeout.toNanos()) {
            boolean exited = process.waitFor(pipe.available() > 0 ? 0 : POLL_MILLIS, TimeUnit.MILLISECONDS);
            output.writeBytes(pipe.readNBytes(pipe.available()));
            if (output.size() > MAX_OUTPUT_BYTES) {
                return new Subprocess(
                        Outcome.TOO_MUCH_OUTPUT, -1, "prints more than " + (MAX_OUTPUT_BYTES >> 20) + " MiB");
            }
            if (exited) {
                return new Subprocess(Outcome.EXITED, process.exitValue(), Text.decode(output.toByteArray()));
            }
        }
        return new Subprocess(Outcome.TIMED_OUT, -1, "gave no answer within " + timeout.toSeconds() + " s");
    }
}
