package dev.cdigen.internal.engine;

import dev.cdigen.internal.engine.EngineConfig.OciRuntime;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.UnixHttp;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.text.Json;
import dev.cdigen.internal.text.JsonObject;
import dev.cdigen.internal.text.Quoted;
import dev.cdigen.internal.text.SyntaxException;
import dev.cdigen.internal.text.TomlFile;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The settings that a running daemon reports of itself.
 *
 * @param specDirectories none if CDI is off
 * @param programs by the name of each runtime; empty for one that sets none
 */
public record LiveSettings(List<String> specDirectories, String defaultRuntime, Map<String, String> programs) {
    /** Docker runs its runtime and its init for this answer, which is slow on a busy board. */
    private static final Duration TIMEOUT = Duration.ofMinutes(1);

    /** Reads {@code GET /info}, as Docker 26.1.5 and 28.5.2 answer it. */
    static LiveSettings ofDocker(Path socket) throws IOException, SyntaxException {
        JsonObject info = new JsonObject(Json.parse(UnixHttp.get(socket, "/info", TIMEOUT)));
        Map<String, String> programs = new HashMap<>();
        for (Map.Entry<String, JsonObject> runtime :
                info.object("Runtimes").objectsByName().entrySet()) {
            programs.put(runtime.getKey(), runtime.getValue().text("path"));
        }
        return new LiveSettings(
                info.isSet("CDISpecDirs") ? info.texts("CDISpecDirs") : List.of(),
                info.text("DefaultRuntime"),
                programs);
    }

    /** Reads {@code GET /config}, which is the whole config as TOML ({@code server/inspect.go} in CRI-O). */
    static LiveSettings ofCriO(Path socket) throws IOException, SyntaxException {
        TomlFile config = TomlFile.parse(socket.toString(), UnixHttp.get(socket, "/config", TIMEOUT));
        Map<List<String>, Object> values = config.valuesIn(List.of("crio", "runtime"));
        Map<String, String> programs = new HashMap<>();
        values.forEach((key, value) -> {
            if (key.size() == 3 && key.get(0).equals("runtimes") && key.get(2).equals("runtime_path")) {
                programs.put(key.get(1), value.toString());
            }
        });
        return new LiveSettings(
                config.strings(List.of("crio", "runtime", "cdi_spec_dirs")),
                values.getOrDefault(List.of("default_runtime"), "").toString(),
                programs);
    }

    /** Reads the config in CRI's status, as containerd 1.6.20 to 2.1.9 give it. A release without the switch has CDI on. */
    static LiveSettings ofContainerd(String json) throws SyntaxException {
        JsonObject config = new JsonObject(Json.parse(json));
        JsonObject containerd = config.object("containerd");
        Map<String, String> programs = new HashMap<>();
        for (Map.Entry<String, JsonObject> each :
                containerd.object("runtimes").objectsByName().entrySet()) {
            JsonObject runtime = each.getValue();
            programs.put(
                    each.getKey(),
                    runtime.isSet("options") ? runtime.object("options").text("BinaryName") : "");
        }
        boolean hasCdi = config.isSet("cdiSpecDirs") && (!config.isSet("enableCDI") || config.flag("enableCDI"));
        return new LiveSettings(
                hasCdi ? config.texts("cdiSpecDirs") : List.of(), containerd.text("defaultRuntimeName"), programs);
    }

    /** Returns, in words, how the daemon differs from its files in what concerns GPUs. */
    List<String> differencesFrom(EngineConfig files, VisibleHost host) throws IOException {
        List<String> differences = new ArrayList<>();
        if (files.cdiEnabled().value() && !files.absoluteSpecDirectories().isEmpty()) {
            differences.addAll(specDirectories.isEmpty() ? List.of("has CDI off") : unreadDirectories(files, host));
        }
        String wanted = files.defaultRuntime().value();
        if (!wanted.isEmpty() && !wanted.equals(defaultRuntime)) {
            differences.add("has the default runtime " + Quoted.of(defaultRuntime));
        }
        for (OciRuntime runtime : files.runtimes()) {
            String running = programs.get(runtime.name());
            boolean isForGpus = Stream.of(runtime.name(), runtime.binary().value(), String.valueOf(running))
                    .anyMatch(text -> text.contains("nvidia"));
            if (isForGpus && running == null) {
                differences.add("has no runtime " + Quoted.of(runtime.name()));
            } else if (isForGpus && running != null && !isSameProgram(running, runtime)) {
                differences.add("runs " + Quoted.of(running) + " as the runtime " + Quoted.of(runtime.name()));
            }
        }
        return differences;
    }

    /** Docker from 29.2 reports each directory with its links resolved. */
    private List<String> unreadDirectories(EngineConfig files, VisibleHost host) throws IOException {
        List<HostPath> read =
                specDirectories.stream().map(HostPath.ROOT::resolve).toList();
        List<String> unread = new ArrayList<>();
        for (HostPath directory : files.absoluteSpecDirectories()) {
            if (host.peek(directory).isPresent()
                    && host.leadingTo(directory, read).isEmpty()) {
                unread.add("does not read " + directory);
            }
        }
        return unread;
    }

    /** CRI-O reports the path that it found for a bare name. */
    private static boolean isSameProgram(String running, OciRuntime runtime) {
        String wanted = runtime.binary().value();
        return running.equals(wanted) || (!wanted.contains("/") && running.endsWith("/" + wanted));
    }
}
