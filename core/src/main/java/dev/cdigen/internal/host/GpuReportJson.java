package dev.cdigen.internal.host;

import dev.cdigen.internal.text.JsonObject;
import dev.cdigen.internal.text.SyntaxException;
import java.util.ArrayList;
import java.util.List;
import tools.jackson.core.JsonGenerator;

/** A {@link GpuReport} as members of a JSON object. Snapshots and the GPU monitor's file both store it. */
public final class GpuReportJson {
    private GpuReportJson() {}

    public static void writeMembers(JsonGenerator json, GpuReport report) {
        json.writeStringProperty("driverVersion", report.driverVersion());
        unlessEmpty(json, "cudaVersion", report.cudaVersion());
        json.writeArrayPropertyStart("gpus");
        report.gpus().forEach(card -> writeCard(json, card));
        json.writeEndArray();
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

    private static void writeCard(JsonGenerator json, GpuReport.Card card) {
        json.writeStartObject();
        unlessEmpty(json, "name", card.name());
        unlessEmpty(json, "uuid", card.uuid());
        unlessEmpty(json, "bus", card.bus());
        if (card.minor() >= 0) {
            json.writeNumberProperty("minor", card.minor());
        }
        json.writeBooleanProperty("migEnabled", card.migEnabled());
        json.writeArrayPropertyStart("instances");
        for (GpuReport.Instance instance : card.instances()) {
            json.writeStartObject();
            json.writeNumberProperty("index", instance.index());
            unlessEmpty(json, "uuid", instance.uuid());
            unlessEmpty(json, "profile", instance.profile());
            json.writeNumberProperty("gpuInstance", instance.gpuInstance());
            json.writeNumberProperty("computeInstance", instance.computeInstance());
            json.writeEndObject();
        }
        json.writeEndArray();
        json.writeEndObject();
    }

    private static void unlessEmpty(JsonGenerator json, String name, String text) {
        if (!text.isEmpty()) {
            json.writeStringProperty(name, text);
        }
    }
}
