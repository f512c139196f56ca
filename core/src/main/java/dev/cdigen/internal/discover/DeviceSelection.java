package dev.cdigen.internal.discover;

import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.finding.Findings;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** The devices that the options ask for. */
final class DeviceSelection {

    private final List<String> wanted;
    private final Set<String> offered = new HashSet<>();
    private final List<String> indices = new ArrayList<>();

    DeviceSelection(DiscoverOptions options) {
        this.wanted = options.deviceIds().isEmpty() ? List.of("all") : options.deviceIds();
    }

    /** Reports every ID but {@code all}, for a source whose one device has that name. */
    static void requireAll(DiscoverOptions options, Findings findings) {
        new DeviceSelection(options).reportUnknown(findings);
    }

    /** Returns whether the device with this index, and these other IDs, is wanted. */
    boolean takes(String index, String... otherIds) {
        List<String> ids = new ArrayList<>(List.of(otherIds));
        ids.removeIf(String::isEmpty);
        ids.add(index);
        ids.add("all");
        indices.add(index);
        offered.addAll(ids);
        return !Collections.disjoint(ids, wanted);
    }

    /** Accepts the IDs of a GPU that the host has lost, and those of its MIG devices by index. */
    void excuse(int index, String uuid) {
        wanted.stream()
                .filter(id -> id.equals(uuid) || id.matches("(gpu|mig)?" + index + "(:\\d+)?"))
                .forEach(offered::add);
    }

    void reportUnknown(Findings findings) {

        for (String id : wanted) {
            if (!offered.contains(id) && !id.equals("all")) {
                findings.add(
                        Code.DEVICE_UNKNOWN.at(Option.DEVICE_IDS, "this host has no device \"" + id + '"', advice()));
            }
        }
    }

    private String advice() {
        if (indices.isEmpty()) {
            return "use all, which is the only one";
        }
        String uuid = offered.stream().anyMatch(id -> id.contains("-")) ? " a UUID," : "";
        return "use all," + uuid + " or one of " + indices.stream().sorted().collect(Collectors.joining(", "));
    }
}
