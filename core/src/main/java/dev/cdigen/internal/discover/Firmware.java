package dev.cdigen.internal.discover;

import dev.cdigen.internal.host.HostPath;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Finds the GSP firmware in the kernel's search path, as NVIDIA's toolkit 1.20.0 does in
 * {@code pkg/nvcdi/driver-nvml.go}.
 */
final class Firmware {
    private Firmware() {}

    static void addTo(DriverFiles files, Roots roots, String version) throws IOException {
        String custom = roots.host()
                .text(HostPath.of("/sys/module/firmware_class/parameters/path"))
                .orElse("")
                .strip();
        String kernel = roots.host()
                .text(HostPath.of("/proc/sys/kernel/osrelease"))
                .orElse("")
                .strip();
        List<RootedPath> directories =
                new ArrayList<>(custom.startsWith("/") ? List.of(roots.referredTo(custom)) : List.of());
        for (String below : List.of("updates/" + kernel, "updates", kernel, "")) {
            directories.add(roots.inDriver("/lib/firmware").append(below));
        }
        for (RootedPath directory : directories) {
            List<RootedPath> images = directory
                    .append("nvidia")
                    .append(version)
                    .append("gsp*.bin")
                    .expand();
            for (RootedPath image : images) {
                files.addAt(files.containerPath(image), image);
            }
            if (!images.isEmpty()) {
                return;
            }
        }
    }
}
