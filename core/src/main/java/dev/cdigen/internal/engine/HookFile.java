package dev.cdigen.internal.engine;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Tree;
import dev.cdigen.internal.text.Json;
import dev.cdigen.internal.text.JsonObject;
import dev.cdigen.internal.text.SyntaxException;
import dev.cdigen.internal.text.Text;
import dev.cdigen.internal.toolkit.NvidiaRuntime;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * A file in a {@code hooks.d}, by which podman or CRI-O runs a program for containers whatever their devices.
 *
 * @param location the line that names the program
 * @param isUnconditional whether it is for every container
 */
public record HookFile(String location, String program, boolean isUnconditional) {
    static final List<String> USUAL_DIRECTORIES = List.of("/usr/share/containers/oci/hooks.d");

    /**
     * Returns those that an engine loads. A file hides one of its name in an earlier directory.
     *
     * @throws CdiException if the engine could not load one
     */
    public static List<HookFile> of(EngineConfig config, Tree host) throws IOException {
        Map<String, HookFile> byName = new TreeMap<>();
        for (String directory : config.hookDirectories()) {
            for (String name : host.list(HostPath.ROOT.resolve(directory))) {
                HostPath file = HostPath.ROOT.resolve(directory).append(name);
                Optional<String> text = name.endsWith(".json") ? host.textWithByteOrderMark(file) : Optional.empty();
                text.ifPresent(json -> byName.put(name, parse(file, json)));
            }
        }
        return List.copyOf(byName.values());
    }

    /** Returns whether it is the hook that gave containers a GPU before CDI, under either of its names. */
    public boolean isNvidias() {
        return List.of(NvidiaRuntime.HOOK, "nvidia-container-toolkit")
                .contains(HostPath.ROOT.resolve(program).name());
    }

    /** In the format before 1.0.0, "hook" is the path of the program, and the conditions are top-level keys. */
    private static HookFile parse(HostPath file, String text) {
        try {
            if (Text.hasByteOrderMark(text)) {
                throw new SyntaxException(1, "it starts with a byte-order mark");
            }
            JsonObject root = new JsonObject(Json.parse(text));
            String location = file + ":" + root.require("hook").line();
            if (!root.text("version").equals("1.0.0")) {
                return new HookFile(
                        location, root.text("hook"), root.texts("cmds").contains(".*"));
            }
            JsonObject when = root.object("when");
            boolean always = when.isSet("always") && when.flag("always");
            boolean anyCommand =
                    when.isSet("commands") && when.texts("commands").contains(".*");
            return new HookFile(location, root.object("hook").text("path"), always || anyCommand);
        } catch (SyntaxException e) {
            throw Code.ENGINE_CONFIG_INVALID.refusal(
                    file + ":" + e.line(),
                    "no container starts, as the engine cannot load this hook: " + e.getMessage(),
                    "correct or remove the file");
        }
    }
}
