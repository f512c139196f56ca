package dev.cdigen.discover.internal;

import dev.cdigen.finding.Code;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The devices that {@code --device-id} asks for. */
final class DeviceSelection {
    private final Search search;
    private final List<String> wanted;
    private final Set<String> offered = new HashSet<>();
    private final List<String> indices = new ArrayList<>();

    DeviceSelection(Search search) {
        this.search = search;
        this.wanted = search.options().deviceIds().isEmpty()
                ? List.of("all")
                : search.options().deviceIds();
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

    void reportUnknown() {
        Collections.sort(indices);
        for (String id : wanted) {
            if (!offered.contains(id) && !id.equals("all")) {
                search.findings()
                        .add(Code.DEVICE_UNKNOWN.at(
                                "--device-id",
                                "this host has no device \"" + id + '"',
                                "use all, a UUID, or one of " + String.join(", ", indices)));
            }
        }
    }
}
