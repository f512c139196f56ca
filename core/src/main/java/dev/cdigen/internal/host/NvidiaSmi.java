package dev.cdigen.internal.host;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.finding.Advice;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Runs {@code nvidia-smi} with a timeout, since it hangs when a GPU has fallen off the bus. */
final class NvidiaSmi {
    static final Duration TIMEOUT = Duration.ofSeconds(20);

    /** This exit status is only a warning: the report is complete, and the GPU works. */
    private static final int CORRUPTED_INFOROM = 14;

    private NvidiaSmi() {}

    static GpuReport ask(Path program, Duration timeout) throws IOException {
        return askInDetail(program, timeout).summary();
    }

    /** Returns the stripped lines that it prints; none if it does not know these arguments. */
    static List<String> linesIfAny(Path program, String... arguments) throws IOException {
        Subprocess run = Subprocess.run(TIMEOUT, command(program, arguments));
        if (run.outcome() != Subprocess.Outcome.EXITED) {
            throw notReady(program + " " + String.join(" ", arguments), run.output());
        }
        return run.succeeded() || run.exitStatus() == CORRUPTED_INFOROM
                ? run.output()
                        .lines()
                        .map(String::strip)
                        .filter(line -> !line.matches("|WARNING: .*"))
                        .toList()
                : List.of();
    }

    static DetailedReport askInDetail(Path program, Duration timeout) throws IOException {
        if (!Files.isExecutable(program) || Files.isDirectory(program)) {
            throw Code.OPTION_INVALID.refusal(
                    program,
                    "not a program that can be run",
                    "give " + Option.NVIDIA_SMI.mention() + " the path of nvidia-smi");
        }
        return SmiParser.parseInDetail(run(program, timeout, "-L"), run(program, timeout, "-q", "-x"));
    }

    private static List<String> command(Path program, String... arguments) {
        List<String> words = new ArrayList<>(List.of(arguments));
        words.add(0, program.toAbsolutePath().toString());
        return words;
    }

    private static String run(Path program, Duration timeout, String... arguments) throws IOException {
        List<String> words = command(program, arguments);
        String command = String.join(" ", words);
        Subprocess run = Subprocess.run(timeout, words);
        return switch (run.outcome()) {
            case EXITED -> requireSuccess(program, command, run.exitStatus(), run.output());
            case IO_FAILED -> throw new IOException(run.output());
            case TIMED_OUT -> throw notReady(command, run.output());
            case TOO_MUCH_OUTPUT ->
                throw Code.LIMIT_EXCEEDED.refusal(program, run.output(), "check that it is nvidia-smi");
        };
    }

    /** Returns the output, if the exit status says that it is usable. Only a failure that can pass counts as not ready. */
    private static String requireSuccess(Path program, String command, int status, String output) {
        if (status == 0 || status == CORRUPTED_INFOROM) {
            return output;
        }
        String problem = "exited with " + status
                + output.strip().lines().findFirst().map(line -> ": " + line).orElse("");
        throw switch (status) {
            case 2, 3, 12, 13 ->
                Code.NVIDIA_SMI_FAILED.refusal(
                        command,
                        problem,
                        "reinstall it with its libnvidia-ml, or name another with " + Option.NVIDIA_SMI.mention());
            case 4 -> Code.NVIDIA_SMI_FAILED.refusal(command, problem, "run as root");
            case 8, 10, 15 ->
                Code.NVIDIA_SMI_FAILED.refusal(
                        command,
                        problem,
                        "a GPU has failed, so read the driver's messages and reboot" + Advice.DRIVER_LOG);
            case 18 ->
                Code.DRIVER_MISMATCH.refusal(
                        program,
                        "its library and the loaded kernel module differ in version",
                        "reboot after a driver upgrade");
            default -> notReady(command, problem);
        };
    }

    private static CdiException notReady(String command, String problem) {
        return Code.DRIVER_NOT_READY.refusal(
                command,
                problem,
                "wait with " + Option.WAIT_TIMEOUT.with("30s") + ", or read the driver's messages" + Advice.DRIVER_LOG);
    }
}
