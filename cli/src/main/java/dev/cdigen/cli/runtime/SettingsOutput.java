package dev.cdigen.cli.runtime;

import dev.cdigen.cli.action.Report;
import dev.cdigen.cli.action.Terminal;
import dev.cdigen.containerd.Setting;
import dev.cdigen.engine.ContainerEngine;
import dev.cdigen.engine.EngineSettings;
import java.io.IOException;
import java.util.List;
import tools.jackson.core.JsonGenerator;

/** How {@code runtime show} prints a setting with its place, as text and as JSON. */
final class SettingsOutput {
    private SettingsOutput() {}

    /** Reports the settings of any engine, under the names that containerd's have. */
    static void report(ContainerEngine engine, Report report) throws IOException {
        EngineSettings settings = engine.show();
        String release = settings.release().orElse("of unknown release");
        String files = settings.files().isEmpty() ? "no config" : String.join(", ", settings.files());
        report.print(engine.name().replaceFirst(":.*", "") + " " + release + ", with " + files + "\n"
                + line("CDI enabled", settings.cdiEnabled())
                + line("CDI spec directories", settings.cdiSpecDirectories())
                + (settings.defaultRuntime().value().isEmpty()
                        ? ""
                        : line("default runtime", settings.defaultRuntime())));
        settings.runtimePrograms().forEach((name, program) -> report.print(line("runtime " + name, program)));
        report.addMembers(json -> {
            json.writeStringProperty("release", settings.release().orElse(null));
            json.writeName("configFiles");
            writeValue(json, settings.files());
            write(json, "cdiEnabled", settings.cdiEnabled());
            write(json, "cdiSpecDirectories", settings.cdiSpecDirectories());
            write(json, "defaultRuntime", settings.defaultRuntime());
            json.writeArrayPropertyStart("runtimes");
            settings.runtimePrograms().forEach((name, program) -> {
                json.writeStartObject();
                json.writeStringProperty("name", name);
                write(json, "binary", program);
                json.writeEndObject();
            });
            json.writeEndArray();
        });
    }

    static String line(String label, Setting<?> setting) {
        return Terminal.oneLine(label + ": " + setting.value() + " ("
                        + setting.location().orElse("built in") + ")") + "\n";
    }

    static void write(JsonGenerator json, String name, Setting<?> setting) {
        json.writeObjectPropertyStart(name);
        json.writeName("value");
        writeValue(json, setting.value());
        json.writeStringProperty("location", setting.location().orElse(null));
        json.writeEndObject();
    }

    static void writeValue(JsonGenerator json, Object value) {
        if (value instanceof List<?> items) {
            json.writeStartArray();
            items.forEach(item -> writeValue(json, item));
            json.writeEndArray();
        } else if (value instanceof Boolean flag) {
            json.writeBoolean(flag);
        } else {
            json.writeString(value.toString());
        }
    }
}
