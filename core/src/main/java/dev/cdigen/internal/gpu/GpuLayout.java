package dev.cdigen.internal.gpu;

import dev.cdigen.finding.CdiException;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.host.DetailedReport;
import dev.cdigen.internal.host.GpuDetails;
import dev.cdigen.internal.host.GpuReport;
import dev.cdigen.internal.host.GpuReportJson;
import dev.cdigen.internal.host.Tree;
import dev.cdigen.internal.text.JsonObject;
import dev.cdigen.internal.text.Members;
import dev.cdigen.internal.text.SyntaxException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** How a node's GPUs are divided and connected, which only {@code nvidia-smi} knows. */
public record GpuLayout(GpuReport report, List<NvLink> nvLinks) {
    public static final GpuLayout UNKNOWN = new GpuLayout(new GpuReport("", "", List.of()), List.of());

    /** The {@code count} NVLinks between the GPUs at two PCI addresses. */
    public record NvLink(String from, String to, int count) {}

    public static GpuLayout of(DetailedReport details) {
        List<GpuDetails> gpus = details.gpus();
        List<NvLink> links = new ArrayList<>();
        for (int from = 0; from < gpus.size(); from++) {
            List<Integer> counts = gpus.get(from).nvLinks();
            for (int to = from + 1; to < counts.size(); to++) {
                if (counts.get(to) > 0) {
                    links.add(new NvLink(
                            gpus.get(from).card().bus(), gpus.get(to).card().bus(), counts.get(to)));
                }
            }
        }
        return new GpuLayout(details.summary(), List.copyOf(links));
    }

    /**
     * Returns what the monitor has stored.
     *
     * @throws CdiException if the file is damaged, or a later release's
     */
    public static Optional<GpuLayout> read(Tree host) throws IOException {
        return MonitorFile.LAYOUT.read(host, GpuLayout::fromJson);
    }

    public Optional<GpuReport.Card> card(String address) {
        return report.gpus().stream().filter(card -> card.bus().equals(address)).findFirst();
    }

    /** Returns how many NVLinks join two GPUs. */
    public int nvLinksBetween(String one, String other) {
        for (NvLink link : nvLinks) {
            if ((link.from.equals(one) && link.to.equals(other)) || (link.from.equals(other) && link.to.equals(one))) {
                return link.count;
            }
        }
        return 0;
    }

    /** Returns the content of {@link MonitorFile#LAYOUT}. */
    public String text() {
        List<Members> links = Lists.map(
                nvLinks,
                link -> Members.with("from", link.from).and("to", link.to).and("count", link.count));
        return MonitorFile.LAYOUT.text(GpuReportJson.members(report).and("nvLinks", links));
    }

    private static GpuLayout fromJson(JsonObject root) throws SyntaxException {
        List<NvLink> links = new ArrayList<>();
        for (JsonObject link : root.objects("nvLinks")) {
            links.add(new NvLink(link.text("from"), link.text("to"), link.smallNumber("count")));
        }
        return new GpuLayout(GpuReportJson.read(root), List.copyOf(links));
    }
}
