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
    private final int first;

    /** The cards by their places in the record, which count from 0 whatever the first index is. */
    private final SortedMap<Integer, GpuReport.Card> byPlace = new TreeMap<>();

    /** Numbers the discrete {@code cards} from {@code first}, which is 1 where an integrated GPU has the index 0. */
    GpuNumbers(DiscoverOptions options, List<GpuReport.Card> cards, int first) {
        this.first = first;
        this.recorded = OptionAccess.valuesOf(options).get(Key.GPU_ORDER);
        this.cards = cards;
        List<GpuReport.Card> unknown = new ArrayList<>();
        for (GpuReport.Card card : cards) {
            int place = recorded.indexOf(card.uuid());
            if (place < 0 || byPlace.putIfAbsent(place, card) != null) {
                unknown.add(card);
            }
        }
        // A new card takes the place of the one that it replaced. While a GPU is missing, that place cannot be told.
        boolean isAnotherMachine = byPlace.isEmpty() && hasDistinctUuids();
        int next = isAnotherMachine || cards.size() >= recorded.size() ? 0 : recorded.size();
        for (GpuReport.Card card : unknown) {
            while (byPlace.putIfAbsent(next, card) != null) {
                next++;
            }
        }
    }

    /** Returns the UUIDs to record, in the order of their indices. That includes the GPUs that are missing now. */
    public static List<String> toRecord(Machine machine, DiscoverOptions options) throws IOException {
        HostView host = HostView.of(machine, options);
        Mode mode = Sources.choose(host).mode();
        List<GpuReport.Card> cards = List.of();
        if (mode == Mode.CSV) {
            cards = TegraBoard.discreteCards(host);
        } else if (mode == Mode.NVML && !options.deviceIds().contains(NodeDevice.NONE.name())) {
            cards = new DriverInstallation(host, new Findings()).report().gpus();
        }
        return new GpuNumbers(options, cards, 0).order();
    }

    /** Returns the devices that {@code selection} takes. A recorded GPU that is missing does not cost the others. */
    List<Gpu> select(DiscreteGpus discrete, DeviceSelection selection) throws IOException {
        List<Gpu> gpus = new ArrayList<>();
        for (Map.Entry<Integer, GpuReport.Card> card : byPlace.entrySet()) {
            gpus.addAll(discrete.of(card.getValue(), first + card.getKey(), selection));
        }
        for (int place = 0; place < recorded.size(); place++) {
            if (!byPlace.containsKey(place)) {
                selection.excuse(first + place, recorded.get(place));
            }
        }
        reportShifted(discrete.findings());
        return gpus;
    }

    private void reportShifted(Findings findings) {
        for (Map.Entry<Integer, GpuReport.Card> gpu : byPlace.entrySet()) {
            if (gpu.getKey() >= cards.size() || !cards.get(gpu.getKey()).equals(gpu.getValue())) {
                findings.add(Code.GPU_INDEX_KEPT.at(
                        "GPU " + (first + gpu.getKey()),
                        "nvidia-smi calls this GPU " + (first + cards.indexOf(gpu.getValue()))
                                + ", as the GPUs have changed since the set-up",
                        "to renumber them, run " + Job.SETUP.with(Option.RESET)
                                + " with every option that you still want"));
            }
        }
    }

    private List<String> order() {
        if (!hasDistinctUuids()) {
            return recorded;
        }
        SortedMap<Integer, String> order = new TreeMap<>();
        recorded.forEach(uuid -> order.put(order.size(), uuid));
        byPlace.forEach((place, card) -> order.put(place, card.uuid()));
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
