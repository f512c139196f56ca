package dev.cdigen.internal.plugin;

import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.gpu.GpuLayout;
import dev.cdigen.kubelet.GpuOffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Chooses the devices for one container. It builds a set around each free device, adding the best one at each step,
 * and takes the best of those sets. Trying every set would take too long with 56 MIG devices.
 */
final class Preference {
    /** Better sets come first. Of equal ones, the first that was built wins, so the choice is repeatable. */
    private static final Comparator<Score> BEST_FIRST = Comparator.comparingInt(Score::repeats)
            .thenComparingInt(Score::otherUsers)
            .thenComparingInt(score -> -score.linkedPairs())
            .thenComparingInt(score -> -score.nvLinks())
            .thenComparingInt(Score::pairsAcrossNuma)
            .thenComparingInt(Score::linksCut);

    /**
     * How good a set is.
     *
     * @param repeats pairs of replicas of one device
     * @param otherUsers replicas of its devices that other containers hold
     * @param linksCut NVLinks to free GPUs outside the set, which a later pod could have used
     */
    private record Score(
            int repeats, int otherUsers, int linkedPairs, int nvLinks, int pairsAcrossNuma, int linksCut) {}

    /** A set of replicas, as how many it takes of each device. */
    private static final class Choice {
        private final int[] taken;
        private final Score score;

        Choice(int[] taken, Score score) {
            this.taken = taken;
            this.score = score;
        }
    }

    private final List<OfferedDevice> devices;
    private final List<String> required;
    private final int[][] nvLinks;

    /** For each device, the replicas that can be had, with the required ones first. */
    private final List<List<String>> free = new ArrayList<>();

    Preference(List<OfferedDevice> devices, GpuLayout layout, List<String> available, List<String> required) {
        this.devices = devices;
        this.required = required;
        Set<String> candidates = Set.copyOf(available);
        this.nvLinks = new int[devices.size()][];
        for (OfferedDevice device : devices) {
            nvLinks[free.size()] = devices.stream()
                    .mapToInt(other -> device.wholeGpu() && other.wholeGpu()
                            ? layout.nvLinksBetween(device.address(), other.address())
                            : 0)
                    .toArray();
            free.add(device.replicas().stream()
                    .filter(unit -> required.contains(unit.id()) || (unit.healthy() && candidates.contains(unit.id())))
                    .map(GpuOffer.Unit::id)
                    .sorted(Comparator.comparing(id -> !required.contains(id)))
                    .toList());
        }
    }

    /** Returns the IDs of the best {@code size} replicas, or of fewer if there are no more. */
    List<String> choose(int size) {
        Choice start = new Choice(new int[devices.size()], new Score(0, 0, 0, 0, 0, 0));
        for (int device = 0; device < devices.size(); device++) {
            for (String id : free.get(device)) {
                start = required.contains(id) ? adding(start, device) : start;
            }
        }
        Choice best = best(Lists.map(extensions(start, size), seed -> completed(seed, size)), start);
        return IntStream.range(0, devices.size())
                .boxed()
                .flatMap(device -> free.get(device).stream().limit(best.taken[device]))
                .toList();
    }

    private Choice completed(Choice seed, int size) {
        Choice choice = seed;
        for (List<Choice> next = extensions(choice, size); !next.isEmpty(); next = extensions(choice, size)) {
            choice = best(next, choice);
        }
        return choice;
    }

    private static Choice best(List<Choice> choices, Choice ifNone) {
        return choices.stream()
                .min(Comparator.comparing(choice -> choice.score, BEST_FIRST))
                .orElse(ifNone);
    }

    /** Returns each way to add one replica; none if the set is full. */
    private List<Choice> extensions(Choice choice, int size) {
        return Arrays.stream(choice.taken).sum() >= size
                ? List.of()
                : IntStream.range(0, devices.size())
                        .filter(device ->
                                choice.taken[device] < free.get(device).size())
                        .mapToObj(device -> adding(choice, device))
                        .toList();
    }

    private Choice adding(Choice choice, int device) {
        int linkedPairs = choice.score.linkedPairs();
        int links = choice.score.nvLinks();
        int pairsAcrossNuma = choice.score.pairsAcrossNuma();
        int linksCut = choice.score.linksCut();
        for (int other = 0; other < devices.size() && choice.taken[device] == 0; other++) {
            int between = nvLinks[device][other];
            if (choice.taken[other] > 0) {
                linkedPairs += between > 0 ? 1 : 0;
                links += between;
                linksCut -= between;
                pairsAcrossNuma +=
                        devices.get(device).numaNode().equals(devices.get(other).numaNode()) ? 0 : 1;
            } else if (!free.get(other).isEmpty()) {
                linksCut += between;
            }
        }
        int otherUsers =
                devices.get(device).replicas().size() - free.get(device).size();
        int[] taken = choice.taken.clone();
        taken[device]++;
        return new Choice(
                taken,
                new Score(
                        choice.score.repeats() + choice.taken[device],
                        choice.score.otherUsers() + otherUsers,
                        linkedPairs,
                        links,
                        pairsAcrossNuma,
                        linksCut));
    }
}
