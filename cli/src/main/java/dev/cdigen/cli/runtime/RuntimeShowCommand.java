package dev.cdigen.cli.runtime;

import static dev.cdigen.cli.runtime.SettingsOutput.line;
import static dev.cdigen.cli.runtime.SettingsOutput.write;
import static dev.cdigen.cli.runtime.SettingsOutput.writeValue;

import dev.cdigen.cli.action.Action;
import dev.cdigen.cli.action.Report;
import dev.cdigen.cli.action.Terminal;
import dev.cdigen.containerd.ContainerdSettings;
import java.io.IOException;
import tools.jackson.core.JsonGenerator;

public final class RuntimeShowCommand extends Action {
    private final EngineFlags target = include(new EngineFlags());

    public RuntimeShowCommand() {
        super(
                "show",
                "Print an engine's runtimes, default and CDI settings, and the file that sets each.",
                "cdi runtime show --containerd-version 1.7");
    }

    @Override
    protected void run(Report report) throws IOException {
        if (!target.isPlainContainerd()) {
            SettingsOutput.report(target.engine(), report);
            return;
        }
        ContainerdSettings settings = target.containerd().show();
        report.add(settings.findings());
        report.print(text(settings));
        report.addMembers(json -> writeJson(json, settings));
    }

    private static String text(ContainerdSettings settings) {
        String files = settings.files().isEmpty() ? "no config" : Terminal.oneLine(String.join(", ", settings.files()));
        StringBuilder text = new StringBuilder("containerd " + settings.release() + ", with " + files + "\n")
                .append(line("CRI enabled", settings.criEnabled()))
                .append(line("CDI enabled", settings.cdiEnabled()))
                .append(line("CDI spec directories", settings.cdiSpecDirectories()))
                .append(line("default runtime", settings.defaultRuntime()));
        for (ContainerdSettings.Handler runtime : settings.runtimes()) {
            text.append("runtime ")
                    .append(Terminal.oneLine(runtime.name()))
                    .append(":\n")
                    .append(line("  type", runtime.type()));
            if (!runtime.binary().value().isEmpty()) {
                text.append(line("  binary", runtime.binary()));
            }
            text.append(line("  systemd cgroup", runtime.systemdCgroup()));
            if (!runtime.injectedDevices().value().isEmpty()) {
                text.append(line("  every pod gets", runtime.injectedDevices()));
            }
        }
        return text.toString();
    }

    private static void writeJson(JsonGenerator json, ContainerdSettings settings) {
        json.writeStringProperty("release", settings.release());
        json.writeName("configFiles");
        writeValue(json, settings.files());
        write(json, "criEnabled", settings.criEnabled());
        write(json, "cdiEnabled", settings.cdiEnabled());
        write(json, "cdiSpecDirectories", settings.cdiSpecDirectories());
        write(json, "defaultRuntime", settings.defaultRuntime());
        json.writeArrayPropertyStart("runtimes");
        for (ContainerdSettings.Handler runtime : settings.runtimes()) {
            json.writeStartObject();
            json.writeStringProperty("name", runtime.name());
            write(json, "type", runtime.type());
            write(json, "binary", runtime.binary());
            write(json, "systemdCgroup", runtime.systemdCgroup());
            if (!runtime.injectedDevices().value().isEmpty()) {
                write(json, "injectedDevices", runtime.injectedDevices());
            }
            json.writeEndObject();
        }
        json.writeEndArray();
    }
}
