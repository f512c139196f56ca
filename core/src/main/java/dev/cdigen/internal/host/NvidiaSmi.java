package dev.cdigen.internal.host;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.text.Text;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Runs {@code nvidia-smi} under a time limit, since it hangs when a GPU has fallen off the bus. */
final class NvidiaSmi {
    static final Duration TIME_LIMIT = Duration.ofSeconds(20);

    private static final int MAX_OUTPUT = 8 << 20;

    private NvidiaSmi() {}

    static GpuReport ask(Path program, Duration limit) throws IOException {
        if (!Files.isExecutable(program) || Files.isDirectory(program)) {
            throw Code.OPTION_INVALID.refusal(
                    program, "not a program that can be run", "give " + Option.NVIDIA_SMI + " the path of nvidia-smi");
        }
        return SmiParser.parse(run(program, limit, "-L"), run(program, limit, "-q", "-x"));
    }

    private static String run(Path program, Duration limit, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(arguments));
        command.add(0, program.toAbsolutePath().toString());
        Process process = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        process.getOutputStream().close();
        FutureTask<byte[]> output = new FutureTask<>(() -> {
            byte[] bytes = process.getInputStream().readNBytes(MAX_OUTPUT);
            if (bytes.length < MAX_OUTPUT) {
                process.waitFor();
            }
            return bytes;
        });
        Thread reader = new Thread(output, "nvidia-smi");
        reader.setDaemon(true);
        reader.start();
        try {
            byte[] bytes = output.get(limit.toMillis(), TimeUnit.MILLISECONDS);
            if (bytes.length == MAX_OUTPUT) {
                throw Code.LIMIT_EXCEEDED.refusal(
                        program, "prints more than " + (MAX_OUTPUT >> 20) + " MiB", "check that it is nvidia-smi");
            }
            String text = Text.decode(bytes);
            SmiExit.requireSuccess(program, String.join(" ", command), process.exitValue(), text);
            return text;
        } catch (TimeoutException e) {
            throw SmiExit.notReady(String.join(" ", command), "gave no answer within " + limit.toSeconds() + " s");
        } catch (ExecutionException e) {
            throw new IOException("cannot read from " + program, e.getCause());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted while running " + program);
        } finally {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly();
        }
    }
}
