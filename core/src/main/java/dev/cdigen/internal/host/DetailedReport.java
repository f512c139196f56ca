package dev.cdigen.internal.host;

import dev.cdigen.finding.CdiException;
import dev.cdigen.internal.collect.Lists;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A {@link GpuReport} with the details that a Kubernetes node needs.
 *
 * @param gpus in the order of their indices
 */
public record DetailedReport(String driverVersion, String cudaVersion, List<GpuDetails> gpus) {
    /** Returns a report that has no more than {@code summary} has. */
    public static DetailedReport of(GpuReport summary) {
        return new DetailedReport(
                summary.driverVersion(), summary.cudaVersion(), Lists.map(summary.gpus(), GpuDetails::unknown));
    }

    /**
     * Asks {@code nvidia-smi}. An old one has no {@code compute_cap}, and WSL's no {@code topo}, so those may fail.
     *
     * @throws CdiException if it gives no report at all
     */
    public static DetailedReport ask(Path program) throws IOException {
        DetailedReport xml = NvidiaSmi.askInDetail(program, NvidiaSmi.TIMEOUT);
        List<String> capabilities = NvidiaSmi.linesIfAny(program, "--query-gpu=compute_cap", "--format=csv,noheader");
        List<String> matrix = xml.gpus.size() < 2
                ? List.of()
                : Lists.filter(
                        NvidiaSmi.linesIfAny(program, "topo", "-m"), line -> line.matches("GPU\\d+\\s.*\\bX\\b.*"));
        int count = xml.gpus.size();
        List<GpuDetails> gpus = new ArrayList<>();
        for (int index = 0; index < count; index++) {
            String capability = capabilities.size() == count ? capabilities.get(index) : "";
            gpus.add(new GpuDetails(
                    xml.gpus.get(index).card(),
                    xml.gpus.get(index).fields(),
                    capability.matches("\\d{1,3}\\.\\d{1,3}") ? capability : "",
                    matrix.size() == count ? nvLinks(matrix.get(index), count) : List.of()));
        }
        return new DetailedReport(xml.driverVersion, xml.cudaVersion, List.copyOf(gpus));
    }

    public GpuReport summary() {
        return new GpuReport(driverVersion, cudaVersion, Lists.map(gpus, GpuDetails::card));
    }

    /** Reads a row of {@code nvidia-smi topo -m}: its name, and then a cell for each GPU, in which NV4 is four links. */
    private static List<Integer> nvLinks(String row, int gpus) {
        return Arrays.stream(row.split("\\s+", -1))
                .skip(1)
                .limit(gpus)
                .map(cell -> cell.matches("NV\\d{1,3}") ? Integer.parseInt(cell.substring(2)) : 0)
                .toList();
    }
}
