package dev.cdigen.cli;

import dev.cdigen.containerd.Containerd;
import dev.cdigen.engine.EngineSettings;
import dev.cdigen.engine.Setting;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.text.Members;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

final class RuntimeShowCommand extends Action {
    private final EngineFlags target = include(new EngineFlags());

    RuntimeShowCommand() {
        super(
                "show",
                "Print an engine's GPU settings, and the file that sets each.",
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
        report.addMembers(json(settings));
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

    private static Members json(EngineSettings settings) {
        return Members.with("release", settings.release().orElse(null))
                .and("configFiles", settings.files())
                .and("criEnabled", settings.criEnabled().map(RuntimeShowCommand::json))
                .and("cdiEnabled", json(settings.cdiEnabled()))
                .and("cdiSpecDirectories", json(settings.cdiSpecDirectories()))
                .and("defaultRuntime", json(settings.defaultRuntime()))
                .and("runtimes", Lists.map(settings.runtimes(), RuntimeShowCommand::json));
    }

    private static Members json(EngineSettings.OciRuntime runtime) {
        return Members.with("name", runtime.name())
                .and("type", runtime.type().map(RuntimeShowCommand::json))
                .and("binary", json(runtime.binary()))
                .and("systemdCgroup", runtime.systemdCgroup().map(RuntimeShowCommand::json))
                .andIf(
                        !runtime.injectedDevices().value().isEmpty(),
                        "injectedDevices",
                        json(runtime.injectedDevices()));
    }

    private static Members json(Setting<?> setting) {
        return Members.with("value", setting.value())
                .and("location", setting.location().orElse(null));
    }
}
