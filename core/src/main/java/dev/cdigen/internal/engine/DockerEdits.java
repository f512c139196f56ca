package dev.cdigen.internal.engine;

import dev.cdigen.engine.Setting;
import dev.cdigen.internal.edit.Edits;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.text.Json;
import dev.cdigen.internal.text.JsonEditor;
import dev.cdigen.internal.text.Text;
import java.io.IOException;
import java.util.List;

/** Edits Docker's {@code daemon.json}. */
final class DockerEdits {
    private static final List<String> SPEC_DIRS = List.of("cdi-spec-dirs");

    private final Installation installation;
    private final EngineConfig config;
    private final Edits files;
    private final HostPath file;

    DockerEdits(Installation installation, EngineConfig config, Edits files, HostPath file) {
        this.installation = installation;
        this.config = config;
        this.files = files;
        this.file = file;
    }

    /** Also sets the key for an unknown release, which may have CDI off by default. */
    void turnCdiOn() throws IOException {
        Setting<Boolean> cdi = config.cdiEnabled();
        if (!cdi.value() || (cdi.location().isEmpty() && installation.release().isEmpty())) {
            files.put(file, JsonEditor.set(text(), List.of("features", "cdi"), "true"));
        }
    }

    void addSpecDirectory(EngineRequest request) throws IOException {
        Setting<List<String>> directories = config.cdiSpecDirectories();
        if (config.listsSpecDirectory(request.specDirectory(), installation.host())) {
            return;
        }
        String list = directories.location().isEmpty()
                ? Json.onOneLine(directories.value())
                : JsonEditor.get(text(), SPEC_DIRS).orElseThrow();
        String longer = JsonEditor.withItem(list, request.specDirectory().toString(), request.directoryGoesFirst());
        files.put(file, JsonEditor.set(text(), SPEC_DIRS, longer));
    }

    /** Keeps each runtime's name, since containers and Compose files refer to it. */
    void takeOver() throws IOException {
        for (EngineConfig.OciRuntime runtime : config.nvidiaRuntimes()) {
            String edited = JsonEditor.set(text(), List.of("runtimes", runtime.name(), "path"), "\"runc\"");
            files.takeOver(file, edited, runtime.program().location().orElseThrow(), runtime.name());
        }
    }

    private String text() throws IOException {
        return files.text(file)
                .filter(text -> !Text.withoutByteOrderMark(text).isBlank())
                .orElse("{}\n");
    }
}
