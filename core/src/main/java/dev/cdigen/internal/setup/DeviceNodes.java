package dev.cdigen.internal.setup;

import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.host.Subprocess;
import java.io.IOException;
import java.time.Duration;
import java.util.List;

/** The driver makes its device nodes on first use. This is that use, the same as the boot unit's. */
public final class DeviceNodes {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    private DeviceNodes() {}

    /** A Jetson may have neither program, and needs neither. Any node that stays missing is discovery's to report. */
    public static void create(Machine host) throws IOException {
        if (host.isLocal()) {
            Subprocess.run(TIMEOUT, List.of("nvidia-modprobe", "-c0", "-u"));
            Subprocess.run(TIMEOUT, List.of("nvidia-smi", "-L"));
        }
    }
}
