package dev.cdigen.internal.discover;

import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.discover.Mode;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Job;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.GpuReport;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.option.Key;
import dev.cdigen.internal.option.OptionAccess;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Gives each GPU its index. The driver counts the GPUs that it sees, so its indices shift when one fails or is added. A
 * name or a choice by index would then mean another GPU, so setup records the UUIDs in order, and those keep their place.
 */
public final class GpuNumbers {
    private final List<String> recorded;
    private final List<GpuReport.Card> cards;
    private final SortedMap<Integer, GpuReport.Card> byIndex = new TreeMap<>();

    GpuNumbers(DiscoverOptions options, List<GpuReport.Card> cards) {
        this.recorded = OptionAccess.valuesOf(options).get(Key.GPU_ORDER);
        this.cards = cards;
        List<GpuReport.Card> unknown = new ArrayList<>();
        for (GpuReport.Card card : cards) {
            int index = recorded.indexOf(card.uuid());
            if (index < 0 || byIndex.putIfAbsent(index, card) != null) {
                unknown.add(card);
            }
        }
        // A new card takes the place of the one that it replaced. While a GPU is missing, that place cannot be told.
        boolean isAnotherMachine = byIndex.isEmpty() && hasDistinctUuids();
        int next = isAnotherMachine || cards.size() >= recorded.size() ? 0 : recorded.size();
        for (GpuReport.Card card : unknown) {
            while (byIndex.putIfAbsent(next, card) != null) {
                next++;
            }
        }
    }

    /** Returns the UUIDs to record, in the order of their indices. That includes the GPUs that are missing now. */
    public static List<String> toRecord(Machine machine, DiscoverOptions options) throws IOException {
        HostView host = HostView.of(machine, options);
        if (Sources.choose(host).mode() != Mode.NVML || options.deviceIds().contains(NodeDevice.NONE.name())) {
            return OptionAccess.valuesOf(options).get(Key.GPU_ORDER);
        }
        return new GpuNumbers(
                        options,
                        new DriverInstallation(host, new Findings()).report().gpus())
                .order();
    }

    SortedMap<Integer, GpuReport.Card> byIndex() {
        return byIndex;
    }

    /** Tells the selection of the recorded GPUs that are missing, so that choosing one does not cost the others. */
    void excuseMissing(DeviceSelection selection) {
        for (int index = 0; index < recorded.size(); index++) {
            if (!byIndex.containsKey(index)) {
                selection.excuse(index, recorded.get(index));
            }
        }
    }

    void reportShifted(Findings findings) {
        for (Map.Entry<Integer, GpuReport.Card> gpu : byIndex.entrySet()) {
            if (gpu.getKey() >= cards.size() || !cards.get(gpu.getKey()).equals(gpu.getValue())) {
                findings.add(Code.GPU_INDEX_KEPT.at(
                        "GPU " + gpu.getKey(),
                        "nvidia-smi calls this GPU " + cards.indexOf(gpu.getValue())
                                + ", as the GPUs have changed since the set-up",
                        "to number them anew, run " + Job.SETUP.with(Option.RESET) + " with the host's options"));
            }
        }
    }

    private List<String> order() {
        if (!hasDistinctUuids()) {
            return recorded;
        }
        SortedMap<Integer, String> order = new TreeMap<>();
        recorded.forEach(uuid -> order.put(order.size(), uuid));
        byIndex.forEach((index, card) -> order.put(index, card.uuid()));
        return List.copyOf(order.values());
    }

    private boolean hasDistinctUuids() {
        return cards.stream()
                        .map(GpuReport.Card::uuid)
                        .filter(uuid -> !uuid.isEmpty())
                        .distinct()
                        .count()
                == cards.size();
    }
}
