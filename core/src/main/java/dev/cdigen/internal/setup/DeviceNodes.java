package dev.cdigen.internal.setup;

import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.host.Subprocess;
import java.io.IOException;
import java.time.Duration;
import java.util.List;

/** Creates the device nodes that the driver makes on first use, with the same commands as the boot unit. */
public final class DeviceNodes {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    private DeviceNodes() {}

    /** Runs the commands and ignores failures: a Jetson needs neither, and discovery reports a missing node. */
    public static void create(Machine host) throws IOException {
        if (host.isLocal()) {
            Subprocess.run(TIMEOUT, List.of("nvidia-modprobe", "-c0", "-u"));
            Subprocess.run(TIMEOUT, List.of("nvidia-smi", "-L"));
        }
    }
}
