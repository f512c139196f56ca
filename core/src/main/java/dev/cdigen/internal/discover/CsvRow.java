package dev.cdigen.internal.discover;

import dev.cdigen.internal.host.HostPath;
import java.util.Optional;

/**
 * One row of a Tegra list.
 *
 * @param type in lower case; discovery reads all but {@code dev} alike
 * @param path as written, perhaps a pattern
 * @param list the file that holds it
 * @param line counted from 1
 */
public record CsvRow(String type, String path, String list, int line) {
    boolean device() {
        return type.equals("dev");
    }

    /** Returns the row's path under {@code /dev}, if it names a device. */
    Optional<HostPath> devicePath() {
        if (!device() && !path.contains("dev")) {
            return Optional.empty();
        }
        HostPath written = HostPath.ROOT.append(path);
        if (written.startsWith(RootedPath.DEV)) {
            return Optional.of(written);
        }
        return device() ? Optional.of(RootedPath.DEV.append(path)) : Optional.empty();
    }

    public String location() {
        return list + ":" + line;
    }
}
