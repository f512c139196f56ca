package dev.cdigen.cli;

import dev.cdigen.containerd.Containerd;
import dev.cdigen.engine.EngineSettings;
import dev.cdigen.engine.Setting;
import dev.cdigen.internal.text.Json;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import tools.jackson.core.JsonGenerator;

final class RuntimeShowCommand extends Action {
    private final EngineFlags target = include(new EngineFlags());

    RuntimeShowCommand() {
        super(
                "show",
                "Print an engine's runtimes, default and CDI settings, and the file that sets each.",
                "cdi runtime show --runtime docker");
    }

    @Override
    void run(Report report) throws IOException {
        Optional<Containerd> containerd = target.containerd();
        EngineSettings settings = containerd.isPresent()
                ? containerd.get().show()
                : target.engine().show();
        report.add(settings.findings());
        report.print(text(target.label(), settings));
        report.addMembers(json -> writeJson(json, settings));
    }

    private static String text(String engine, EngineSettings settings) {
        String files = settings.files().isEmpty() ? "no config" : String.join(", ", settings.files());
        List<String> lines = new ArrayList<>();
        lines.add(engine + " " + settings.release().orElse("of unknown release") + ", with " + files);
        settings.criEnabled().ifPresent(enabled -> lines.add(line("CRI enabled", enabled)));
        lines.add(line("CDI enabled", settings.cdiEnabled()));
        lines.add(line("CDI spec directories", settings.cdiSpecDirectories()));
        if (!settings.defaultRuntime().value().isEmpty()) {
            lines.add(line("default runtime", settings.defaultRuntime()));
        }
        for (EngineSettings.OciRuntime runtime : settings.runtimes()) {
            lines.add("runtime " + runtime.name() + ":");
            runtime.type().ifPresent(type -> lines.add(line("  type", type)));
            if (!runtime.binary().value().isEmpty()) {
                lines.add(line("  binary", runtime.binary()));
            }
            runtime.systemdCgroup().ifPresent(systemd -> lines.add(line("  systemd cgroup", systemd)));
            if (!runtime.injectedDevices().value().isEmpty()) {
                lines.add(line("  every pod gets", runtime.injectedDevices()));
            }
        }
        return lines.stream().map(line -> Terminal.oneLine(line) + "\n").collect(Collectors.joining());
    }

    private static String line(String label, Setting<?> setting) {
        return label + ": " + setting.value() + " (" + setting.location().orElse("built in") + ")";
    }

    private static void writeJson(JsonGenerator json, EngineSettings settings) {
        json.writeStringProperty("release", settings.release().orElse(null));
        Json.writeStrings(json, "configFiles", settings.files());
        settings.criEnabled().ifPresent(enabled -> write(json, "criEnabled", enabled));
        write(json, "cdiEnabled", settings.cdiEnabled());
        write(json, "cdiSpecDirectories", settings.cdiSpecDirectories());
        write(json, "defaultRuntime", settings.defaultRuntime());
        json.writeArrayPropertyStart("runtimes");
        for (EngineSettings.OciRuntime runtime : settings.runtimes()) {
            json.writeStartObject();
            json.writeStringProperty("name", runtime.name());
            runtime.type().ifPresent(type -> write(json, "type", type));
            write(json, "binary", runtime.binary());
            runtime.systemdCgroup().ifPresent(systemd -> write(json, "systemdCgroup", systemd));
            if (!runtime.injectedDevices().value().isEmpty()) {
                write(json, "injectedDevices", runtime.injectedDevices());
            }
            json.writeEndObject();
        }
        json.writeEndArray();
    }

    private static void write(JsonGenerator json, String name, Setting<?> setting) {
        json.writeObjectPropertyStart(name);
        Json.writeValue(json.writeName("value"), setting.value());
        json.writeStringProperty("location", setting.location().orElse(null));
        json.writeEndObject();
    }
}
