package dev.cdigen.internal.gpu;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A message that NVIDIA's kernel driver logged.
 *
 * @param sequence its place among all records since the boot
 * @param time since the boot
 */
public record KernelRecord(long sequence, Duration time, String message) {
    /**
     * A line of {@code /dev/kmsg}: priority, sequence number, microseconds, flag, and the text with its line breaks
     * escaped (Linux, {@code Documentation/ABI/testing/dev-kmsg}). A priority below 8 has facility 0, which the kernel
     * gives to nothing that a process writes. The flag is {@code c} for the rest of another record.
     */
    private static final Pattern OF_THE_DRIVER = Pattern.compile("[0-7],(\\d{1,18}),(\\d{1,18}),[^c;][^;]*;(NVRM: .*)");

    /** Returns nothing for a line that is not the kernel's own, or not the driver's. */
    public static Optional<KernelRecord> parse(String line) {
        Matcher record = OF_THE_DRIVER.matcher(line);
        return record.matches()
                ? Optional.of(new KernelRecord(
                        Long.parseLong(record.group(1)),
                        Duration.of(Long.parseLong(record.group(2)), ChronoUnit.MICROS),
                        record.group(3)))
                : Optional.empty();
    }

    /** Returns whether the module logged this as it was loaded. */
    boolean isDriverLoad() {
        return message.startsWith("NVRM: loading NVIDIA UNIX ");
    }
}
