package dev.cdigen.internal.gpu;

import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * An error that the kernel driver logs. The line's format is from NVIDIA/open-gpu-kernel-modules 595.45.04,
 * {@code src/nvidia/src/kernel/gpu/rc/kernel_rc.c}, and the numbers from its {@code nverror.h}.
 *
 * @param asksForRecovery whether it reports that the driver now wants a reset, a reboot or the like
 */
record Xid(Scope scope, int number, boolean asksForRecovery) {
    /** Matches from the start of the line only, because a container chooses the program's name that comes later. */
    private static final Pattern LINE =
            Pattern.compile("NVRM: Xid \\(PCI:(\\p{XDigit}{4,8}:\\p{XDigit}{2}:\\p{XDigit}{2})"
                    + "(?: GPU-I:(\\d{1,5}))?(?: GPU-CI:(\\d{1,5}))?\\): (\\d{1,5})[,\\s]");

    /** The errors that programs cause, which NVIDIA/k8s-device-plugin 0.20.0 ignores in {@code internal/rm/health.go}. */
    private static final Set<Integer> CAUSED_BY_PROGRAMS = Set.of(13, 31, 43, 45, 68, 109);

    static final int OFF_THE_BUS = 79;
    private static final int RECOVERY_ACTION_CHANGED = 154;

    private static final Map<Integer, String> MEANINGS = Map.ofEntries(
            Map.entry(48, "double-bit memory error"),
            Map.entry(62, "microcontroller halted"),
            Map.entry(63, "memory retired"),
            Map.entry(64, "memory could not be retired"),
            Map.entry(74, "NVLink error"),
            Map.entry(OFF_THE_BUS, "fallen off the bus"),
            Map.entry(92, "too many single-bit memory errors"),
            Map.entry(94, "contained error"),
            Map.entry(95, "uncontained error"),
            Map.entry(119, "firmware timeout"),
            Map.entry(120, "firmware error"),
            Map.entry(140, "unrecovered memory error"),
            Map.entry(RECOVERY_ACTION_CHANGED, "recovery needed"));

    /**
     * The part of a GPU that an error is about.
     *
     * @param address the PCI address, as {@code /sys} spells it
     * @param gpuInstance {@link #ALL} for the whole GPU
     * @param computeInstance {@link #ALL} for the whole GPU instance
     */
    record Scope(String address, int gpuInstance, int computeInstance) {
        static final int ALL = -1;

        static Scope wholeGpu(String address) {
            return new Scope(address, ALL, ALL);
        }

        boolean overlaps(Scope other) {
            return address.equals(other.address)
                    && overlap(gpuInstance, other.gpuInstance)
                    && overlap(computeInstance, other.computeInstance);
        }

        private static boolean overlap(int one, int other) {
            return one == ALL || other == ALL || one == other;
        }
    }

    /** Returns the error in a message of the kernel's, unless there is none or it says nothing against the GPU. */
    static Optional<Xid> parse(String message) {
        Matcher line = LINE.matcher(message);
        if (!line.lookingAt()) {
            return Optional.empty();
        }
        int number = Integer.parseInt(line.group(4));
        boolean aboutRecovery = number == RECOVERY_ACTION_CHANGED;
        if (CAUSED_BY_PROGRAMS.contains(number) || (aboutRecovery && message.endsWith(" to 0x0 (None)"))) {
            return Optional.empty();
        }
        // The driver leaves out the PCI function, which for a GPU is always 0.
        Scope scope = new Scope(
                line.group(1) + ".0",
                line.group(2) == null ? Scope.ALL : Integer.parseInt(line.group(2)),
                line.group(3) == null ? Scope.ALL : Integer.parseInt(line.group(3)));
        return Optional.of(new Xid(scope, number, aboutRecovery));
    }

    /** Returns a text such as {@code Xid 79 (fallen off the bus)}. */
    static String describe(int number) {
        return "Xid " + number + (MEANINGS.containsKey(number) ? " (" + MEANINGS.get(number) + ")" : "");
    }
}
