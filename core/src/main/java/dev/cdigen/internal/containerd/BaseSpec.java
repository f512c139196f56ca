package dev.cdigen.internal.containerd;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.internal.elf.MergeHook;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.oci.Injector;
import dev.cdigen.internal.text.Json;
import dev.cdigen.internal.text.JsonObject;
import dev.cdigen.internal.text.Members;
import dev.cdigen.internal.text.Node;
import dev.cdigen.internal.text.SyntaxException;
import dev.cdigen.internal.text.Text;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * What a {@code base_runtime_spec} of ours is made from. The file says so itself, under a key that containerd ignores,
 * so that it can be made again when the driver changes.
 *
 * <p>That key is {@code cdigen}, with {@code version} 1, {@code devices} and {@code extends}. The file extends the base
 * spec that the runtime would have had, such as kind's, or else containerd's default.
 *
 * @param path the file
 * @param devices the CDI names whose edits it carries
 * @param parent the base spec that it extends; nothing for containerd's default
 */
public record BaseSpec(HostPath path, List<String> devices, Optional<HostPath> parent) {
    private static final String KEY = "cdigen";

    private static final String PREFIX = "cdigen-";
    private static final String SUFFIX = ".json";
    private static final int VERSION = 1;

    /** What CRI gives a container if there is no base spec: the default of {@code pkg/oci/spec.go} in containerd 2.3.4, without its rlimits and its /run. */
    private static final String DEFAULT_RESOURCE = "default-spec.json";

    /** Returns where a runtime's base spec goes. */
    public static HostPath pathFor(ConfigTree tree, String runtime) {
        return tree.root().parent().append(PREFIX + runtime + SUFFIX);
    }

    /** Returns whether a value of {@code base_runtime_spec} names a file of ours. */
    public static boolean isOurs(String setting) {
        return setting.startsWith("/")
                && setting.endsWith(SUFFIX)
                && HostPath.of(setting).name().startsWith(PREFIX);
    }

    /** Returns the base spec that a runtime uses, if it is ours. */
    public static Optional<BaseSpec> of(ConfigTree tree, EffectiveConfig config, String runtime) throws IOException {
        return at(tree, config.string(Keys.runtime(runtime, Keys.BASE_SPEC)));
    }

    /** Returns the base spec that a setting names, if it is ours. If the file is lost, the undo record has a copy. */
    public static Optional<BaseSpec> at(ConfigTree tree, String setting) throws IOException {
        if (!isOurs(setting)) {
            return Optional.empty();
        }
        HostPath path = HostPath.of(setting);
        Optional<BaseSpec> stored = tree.host().text(path).flatMap(text -> parse(path, text));
        if (stored.isPresent()) {
            return stored;
        }
        return tree.journal().read().flatMap(record -> record.lastWritten(path)).flatMap(text -> parse(path, text));
    }

    /**
     * Returns the file's text for the host as it is now.
     *
     * @throws CdiException if a device is unknown or lacks a node, or the parent is unusable
     */
    public String text(ConfigTree tree) throws IOException {
        // The spec directories are read as the newest release would, since 1.6 has no such setting.
        List<String> directories = tree.effective(Release.V2_3)
                .entry(Keys.CDI_SPEC_DIRS)
                .orElseThrow()
                .strings();
        // A base spec reaches every pod, so a hook that failed would stop the whole node.
        return new Injector(tree.host().machine(), directories)
                .inject(textWithoutDevices(tree), parent.orElse(path).toString(), devices, MergeHook::neverFailing)
                .withNodesOpenToAll()
                .text();
    }

    /** Returns a text with which containers start as if nothing were injected. */
    public String textWithoutDevices(ConfigTree tree) throws IOException {
        try {
            Node document = Json.parse(
                    parent.isEmpty()
                            ? Text.resource(BaseSpec.class, DEFAULT_RESOURCE)
                            : parentText(tree, parent.get()));
            Members origin =
                    Members.with("version", VERSION).and("devices", devices).and("extends", parent);
            return Json.text(new JsonObject(document).with(KEY, Node.of(origin)));
        } catch (SyntaxException e) {
            throw Code.CONTAINERD_CONFIG_INVALID.refusal(
                    parent.orElse(path) + ":" + e.line(), "this base spec is not a JSON object", "correct that line");
        }
    }

    private static String parentText(ConfigTree tree, HostPath parent) throws IOException {
        return tree.host()
                .text(parent)
                .orElseThrow(() -> Code.RUNTIME_FILE_MISSING.refusal(
                        parent, "this base spec, which ours extends, does not exist", "restore it"));
    }

    /** Returns what a text was made from; nothing if it is damaged. */
    public static Optional<BaseSpec> parse(HostPath path, String text) {
        try {
            JsonObject origin = new JsonObject(Json.parse(text)).object(KEY);
            if (origin.number("version") != VERSION) {
                throw Code.UNSUPPORTED.refusal(path, "a newer cdigen wrote this base spec", "use that release");
            }
            Optional<HostPath> parent =
                    origin.has("extends") ? Optional.of(HostPath.of(origin.text("extends"))) : Optional.empty();
            return Optional.of(new BaseSpec(path, origin.texts("devices"), parent));
        } catch (SyntaxException | IllegalArgumentException damaged) {
            return Optional.empty();
        }
    }

    /** Stands for a base spec in a diff. The file has hundreds of lines, and its parent's variables may be secret. */
    static String summary(String text) {
        if (text.isEmpty()) {
            return "";
        }
        String checksum = String.format(Locale.ROOT, "checksum %08x\n", text.hashCode());
        try {
            return parts(new JsonObject(Json.parse(text))) + checksum;
        } catch (SyntaxException damaged) {
            return "no base spec of ours\n" + checksum;
        }
    }

    private static String parts(JsonObject spec) throws SyntaxException {
        StringBuilder lines = new StringBuilder("a base spec for ")
                .append(String.join(", ", spec.object(KEY).texts("devices")))
                .append('\n');
        for (JsonObject node : spec.has("linux") ? spec.object("linux").objects("devices") : List.<JsonObject>of()) {
            lines.append(
                    "node " + node.text("path") + " " + node.number("major", 0) + ":" + node.number("minor", 0) + "\n");
        }
        return lines + "mounts: " + spec.objects("mounts").size() + "\n";
    }
}
