package dev.cdigen.internal.host;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Option;
import java.nio.file.Path;

/** What the exit status of {@code nvidia-smi} means. Only a failure that time can cure is worth waiting for. */
final class SmiExit {
    /** A lasting warning, after which the report is whole and the GPU works. */
    private static final int CORRUPTED_INFOROM = 14;

    private SmiExit() {}

    /**
     * Refuses unless the output can be used.
     *
     * @param command as it was run, for the message
     */
    static void requireSuccess(Path program, String command, int status, String output) {
        if (status == 0 || status == CORRUPTED_INFOROM) {
            return;
        }
        String problem = "exited with " + status
                + output.strip().lines().findFirst().map(line -> ": " + line).orElse("");
        throw switch (status) {
            case 2, 3, 12, 13 ->
                Code.NVIDIA_SMI_FAILED.refusal(
                        command,
                        problem,
                        "reinstall it with its libnvidia-ml, or name another with " + Option.NVIDIA_SMI);
            case 4 -> Code.NVIDIA_SMI_FAILED.refusal(command, problem, "run as root");
            case 8, 10, 15 ->
                Code.NVIDIA_SMI_FAILED.refusal(
                        command,
                        problem,
                        "a GPU has lost its power, its interrupt or its bus; look for NVRM lines in dmesg, and reboot");
            case 18 ->
                Code.DRIVER_MISMATCH.refusal(
                        program,
                        "its library is not of the loaded kernel module's version",
                        "reboot after a driver upgrade");
            default -> notReady(command, problem);
        };
    }

    static CdiException notReady(String command, String problem) {
        return Code.DRIVER_NOT_READY.refusal(
                command,
                problem,
                "look for NVRM lines in dmesg, or wait for the driver with " + Option.PATIENCE.with("30s"));
    }
}
