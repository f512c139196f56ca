package dev.cdigen.internal.plugin;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.internal.gpu.GpuLayout;
import dev.cdigen.internal.host.DetailedReport;
import dev.cdigen.kubelet.GpuOffer;
import dev.cdigen.testing.FakeNvidiaSmi;
import dev.cdigen.testing.Hosts;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.OptionalInt;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Five GPUs, a to e. The first two are on one NUMA node and the rest on another. Only b and c share NVLink. */
class PreferenceTest {
    private static final GpuLayout LAYOUT =
            new GpuLayout(GpuLayout.UNKNOWN.report(), List.of(new GpuLayout.NvLink("b", "c", 4)));

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            1 | a0 b0 c0 d0 e0       | '' | 2 | b0 c0
            1 | a0 c0 d0             | '' | 2 | c0 d0
            1 | a0 b0 c0 d0 e0       | a0 | 2 | a0 b0
            1 | a0 b0 c0 d0 e0       | e0 | 3 | b0 c0 e0
            1 | b0 c0 d0             | '' | 1 | d0
            3 | a2 b1 b2 c0 c1 c2    | '' | 1 | c0
            3 | a2 c0 c1 c2          | '' | 2 | a2 c0
            3 | a2 c0 c1 c2          | '' | 3 | a2 c0 c1
            3 | a0 a1 a2 b2 c2 d0 d1 | '' | 2 | a0 d0
            3 | a0 a1 a2 b2          | a1 | 2 | a1 b2
            1 | a0 unknown           | '' | 2 | a0
            """)
    void prefersDistinctThenIdleThenLinkedThenNearGpus(
            int replicas, String available, String required, int size, String expected) {
        Preference preference =
                new Preference(gpus(replicas), LAYOUT, List.of(available.split(" ")), List.of(required.split(" ")));

        assertEquals(expected, String.join(" ", preference.choose(size)));
    }

    @Test
    void choiceIsWholeAndRepeatsNoGpuWhileAnotherIsFree() {
        Random random = new Random(22);
        List<OfferedDevice> gpus = gpus(4);
        for (int round = 0; round < 300; round++) {
            List<String> ids = new ArrayList<>();
            gpus.forEach(gpu -> gpu.replicas().forEach(unit -> ids.add(unit.id())));
            Collections.shuffle(ids, random);
            List<String> available = ids.subList(0, 1 + random.nextInt(ids.size()));
            List<String> required = available.subList(0, random.nextInt(2));
            int size = 1 + random.nextInt(available.size());

            List<String> chosen = new Preference(gpus, LAYOUT, available, required).choose(size);

            assertEquals(size, Set.copyOf(chosen).size());
            assertTrue(available.containsAll(chosen) && chosen.containsAll(required), chosen::toString);
            assertEquals(Math.min(size, distinctGpus(available)), distinctGpus(chosen));
        }
    }

    @Test
    void linksAreReadFromTheTopologyMatrix(@TempDir Path directory) throws IOException {
        FakeNvidiaSmi smi = new FakeNvidiaSmi(directory, Hosts.MIG_LIST, Hosts.MIG_XML).withTopology("""
                \t\033[4mGPU0\tGPU1\tGPU2\tNIC0\tCPU Affinity\tNUMA Affinity\tGPU NUMA ID\033[0m
                GPU0\t X \tSYS\tNV12\tPIX\t0-19\t0\t\tN/A
                GPU1\tSYS\t X \tPHB\tSYS\t0-19\t0\t\tN/A
                GPU2\tNV12\tPHB\t X \tSYS\t0-19\t0\t\tN/A
                NIC0\tPIX\tSYS\tSYS\t X
                """);

        assertEquals(
                List.of(new GpuLayout.NvLink("0000:3b:00.0", "0000:af:00.0", 12)),
                GpuLayout.of(DetailedReport.ask(smi.program())).nvLinks());
    }

    private static long distinctGpus(List<String> ids) {
        return ids.stream().map(id -> id.charAt(0)).distinct().count();
    }

    private static List<OfferedDevice> gpus(int replicas) {
        List<OfferedDevice> gpus = new ArrayList<>();
        for (String name : List.of("a", "b", "c", "d", "e")) {
            OptionalInt numaNode = OptionalInt.of(gpus.size() < 2 ? 0 : 1);
            gpus.add(new OfferedDevice(
                    GpuOffer.RESOURCE,
                    name,
                    true,
                    IntStream.range(0, replicas)
                            .mapToObj(replica -> new GpuOffer.Unit(name + replica, name, true, numaNode))
                            .toList()));
        }
        return gpus;
    }
}
