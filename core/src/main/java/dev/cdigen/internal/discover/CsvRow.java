package dev.cdigen.internal.discover;

import dev.cdigen.internal.host.HostPath;
import java.util.Optional;
import java.util.Set;

/**
 * One row of a Tegra list.
 *
 * @param type in lower case; discovery reads all the known ones but {@code dev} alike
 * @param path as written, perhaps a pattern
 * @param list the file that holds it
 * @param line counted from 1
 */
public record CsvRow(String type, String path, String list, int line) {
    static final Set<String> TYPES = Set.of("dev", "dir", "lib", "sym");

    /** Returns whether nvidia-ctk reads this type. Boards ship lists with others, such as {@code file} and {@code env}. */
    boolean hasKnownType() {
        return TYPES.contains(type);
    }

    boolean device() {
        return type.equals("dev");
    }

    /** Returns the row's path under {@code /dev}, if it names a device. */
    Optional<HostPath> devicePath() {
        if (!hasKnownType() || (!device() && !path.contains("dev"))) {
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
