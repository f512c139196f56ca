package dev.cdigen.internal.plugin;

import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.VisibleHost;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What CUDA says of a Jetson's own GPU, known from its chip, since only native code could ask.
 *
 * @param compatible the chip's name in the device tree
 */
record JetsonChip(String compatible, String product, String computeCapability) {
    private static final JetsonChip ORIN = new JetsonChip("nvidia,tegra234", "Orin", "8.7");
    private static final List<JetsonChip> ALL = List.of(
            new JetsonChip("nvidia,tegra210", "NVIDIA Tegra X1", "5.3"),
            new JetsonChip("nvidia,tegra186", "NVIDIA Tegra X2", "6.2"),
            new JetsonChip("nvidia,tegra194", "Xavier", "7.2"),
            ORIN,
            new JetsonChip("nvidia,tegra264", "NVIDIA Thor", "11.0"));

    /** This release of Jetson Linux runs on no other chip. */
    private static final int ORIN_ONLY_RELEASE = 36;

    private static final Pattern TOTAL_MEMORY = Pattern.compile("MemTotal:\\s+(\\d{1,9}) kB");

    /** A container is not shown the device tree, so the {@code release} of Jetson Linux may have to tell. */
    static Optional<JetsonChip> of(VisibleHost host, int release) throws IOException {
        String board = host.peekText(HostPath.of("/sys/firmware/devicetree/base/compatible"));
        return Lists.first(ALL, chip -> board.contains(chip.compatible))
                .or(() -> release == ORIN_ONLY_RELEASE ? Optional.of(ORIN) : Optional.empty());
    }

    /** Returns the GPU's memory in MiB, which is all of the board's, or -1. */
    static int memory(VisibleHost host) throws IOException {
        Matcher total = TOTAL_MEMORY.matcher(host.peekText(HostPath.of("/proc/meminfo")));
        return total.lookingAt() ? Integer.parseInt(total.group(1)) / 1024 : -1;
    }
}
