package dev.cdigen.internal.ldso;

import dev.cdigen.internal.host.AbsolutePath;
import dev.cdigen.spec.ContainerEdits;
import dev.cdigen.spec.Device;
import dev.cdigen.spec.Hook;
import dev.cdigen.spec.Mount;
import dev.cdigen.spec.Spec;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The edits of a spec and all of its devices that affect dynamic linking, in the order in which a runtime applies them.
 *
 * @param libraryPath the {@code LD_LIBRARY_PATH} that replaces the image's
 */
public record LinkingEdits(List<Mount> mounts, List<Hook> hooks, Optional<String> libraryPath) {
    public static final LinkingEdits NONE = new LinkingEdits(List.of(), List.of(), Optional.empty());

    private static final String LIBRARY_PATH = "LD_LIBRARY_PATH=";

    public static LinkingEdits of(Spec spec) {
        List<ContainerEdits> all = Stream.concat(
                        Stream.of(spec.edits()), spec.devices().stream().map(Device::edits))
                .toList();
        Map<String, Mount> lastByDestination = new LinkedHashMap<>();
        for (ContainerEdits edits : all) {
            for (Mount mount : edits.mounts()) {
                lastByDestination.remove(mount.containerPath());
                lastByDestination.put(mount.containerPath(), mount);
            }
        }
        return new LinkingEdits(
                lastByDestination.values().stream()
                        .sorted(Comparator.comparingInt(LinkingEdits::depth))
                        .toList(),
                all.stream().flatMap(edits -> edits.hooks().stream()).distinct().toList(),
                all.stream()
                        .flatMap(edits -> edits.env().stream())
                        .filter(entry -> entry.startsWith(LIBRARY_PATH))
                        .reduce((earlier, later) -> later)
                        .map(entry -> entry.substring(LIBRARY_PATH.length())));
    }

    /** Returns whether a runtime makes this a bind mount. */
    public static boolean isBind(Mount mount) {
        return mount.options().contains("bind")
                || mount.options().contains("rbind")
                || mount.type().orElse("bind").equals("bind");
    }

    private static int depth(Mount mount) {
        return AbsolutePath.names(mount.containerPath()).size();
    }
}
