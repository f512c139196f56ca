package dev.cdigen.internal.engine;

import dev.cdigen.engine.Setting;
import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Tree;
import dev.cdigen.internal.text.Json;
import dev.cdigen.internal.text.JsonObject;
import dev.cdigen.internal.text.Quoted;
import dev.cdigen.internal.text.SyntaxException;
import dev.cdigen.internal.text.Text;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What Docker's {@code daemon.json} says about CDI and runtimes.
 *
 * @param text nothing if there is no such file
 */
record DaemonJson(
        HostPath path,
        Optional<String> text,
        Optional<Setting<Boolean>> cdi,
        Optional<Setting<List<String>>> specDirectories,
        Optional<Setting<String>> defaultRuntime,
        List<EngineConfig.OciRuntime> runtimes,
        boolean selinux) {

    /**
     * Reads the file, which may be absent or blank.
     *
     * @throws CdiException if Docker could not
     */
    static DaemonJson read(HostPath path, Tree host) throws IOException {
        Optional<String> text = host.text(path);
        try {
            boolean blank = Text.withoutByteOrderMark(text.orElse("")).isBlank();
            JsonObject root = new JsonObject(Json.parse(blank ? "{}" : text.orElseThrow()));
            requireDockersSpelling(root);
            return new DaemonJson(
                    path,
                    text,
                    root.isSet("features")
                            ? setting(path, root.object("features"), "cdi", JsonObject::flag)
                            : Optional.empty(),
                    setting(path, root, "cdi-spec-dirs", JsonObject::texts),
                    setting(path, root, "default-runtime", JsonObject::text)
                            .filter(name -> !name.value().isEmpty()),
                    root.isSet("runtimes") ? runtimes(path, root.object("runtimes")) : List.of(),
                    root.isSet("selinux-enabled") && root.flag("selinux-enabled"));
        } catch (SyntaxException e) {
            throw Code.ENGINE_CONFIG_INVALID.refusal(
                    path + ":" + e.line(), "Docker cannot use this file: " + e.getMessage(), "correct this line");
        }
    }

    /** Refuses a misspelt key such as cdi_spec_dirs, since Docker does not start with a key that it does not know. */
    private static void requireDockersSpelling(JsonObject root) throws SyntaxException {
        Set<String> known = Set.of("features", "cdi-spec-dirs", "default-runtime", "runtimes", "selinux-enabled");
        for (String name : root.names()) {
            String meant = name.strip().toLowerCase(Locale.ROOT).replace('_', '-');
            if (known.contains(meant) && !meant.equals(name)) {
                throw new SyntaxException(root.require(name).line(), Quoted.of(name) + " must be " + Quoted.of(meant));
            }
        }
    }

    private static List<EngineConfig.OciRuntime> runtimes(HostPath path, JsonObject all) throws SyntaxException {
        List<EngineConfig.OciRuntime> runtimes = new ArrayList<>();
        for (Map.Entry<String, JsonObject> runtime : all.objectsByName().entrySet()) {
            runtimes.add(new EngineConfig.OciRuntime(
                    runtime.getKey(),
                    setting(path, runtime.getValue(), "path", JsonObject::text).orElse(EngineConfig.builtIn(""))));
        }
        return runtimes;
    }

    private static <T> Optional<Setting<T>> setting(
            HostPath path, JsonObject object, String name, JsonObject.Member<T> member) throws SyntaxException {
        return object.isSet(name)
                ? Optional.of(new Setting<>(
                        member.of(object, name),
                        Optional.of(path + ":" + object.require(name).line())))
                : Optional.empty();
    }
}
