package dev.cdigen.internal.host;

import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.text.JsonObject;
import dev.cdigen.internal.text.Members;
import dev.cdigen.internal.text.SyntaxException;
import java.util.ArrayList;
import java.util.List;

/** A {@link GpuReport} as members of a JSON object. Snapshots and the GPU monitor's file both store it. */
public final class GpuReportJson {
    private GpuReportJson() {}

    public static Members members(GpuReport report) {
        return Members.with("driverVersion", report.driverVersion())
                .unlessEmpty("cudaVersion", report.cudaVersion())
                .and("gpus", Lists.map(report.gpus(), GpuReportJson::card));
    }

    public static GpuReport read(JsonObject report) throws SyntaxException {
        List<GpuReport.Card> cards = new ArrayList<>();
        for (JsonObject card : report.objects("gpus")) {
            List<GpuReport.Instance> instances = new ArrayList<>();
            for (JsonObject mig : card.objects("instances")) {
                instances.add(new GpuReport.Instance(
                        mig.smallNumber("index"),
                        GpuReport.uuid(mig.text("uuid")),
                        mig.text("profile"),
                        mig.smallNumber("gpuInstance"),
                        mig.smallNumber("computeInstance")));
            }
            cards.add(new GpuReport.Card(
                    card.text("name"),
                    GpuReport.uuid(card.text("uuid")),
                    GpuReport.bus(card.text("bus")),
                    card.has("minor") ? card.smallNumber("minor") : -1,
                    card.flag("migEnabled"),
                    instances));
        }
        return new GpuReport(report.text("driverVersion"), GpuReport.cudaVersion(report.text("cudaVersion")), cards);
    }

    private static Members card(GpuReport.Card card) {
        return new Members()
                .unlessEmpty("name", card.name())
                .unlessEmpty("uuid", card.uuid())
                .unlessEmpty("bus", card.bus())
                .andIf(card.minor() >= 0, "minor", card.minor())
                .and("migEnabled", card.migEnabled())
                .and("instances", Lists.map(card.instances(), GpuReportJson::instance));
    }

    private static Members instance(GpuReport.Instance instance) {
        return Members.with("index", instance.index())
                .unlessEmpty("uuid", instance.uuid())
                .unlessEmpty("profile", instance.profile())
                .and("gpuInstance", instance.gpuInstance())
                .and("computeInstance", instance.computeInstance());
    }
}
