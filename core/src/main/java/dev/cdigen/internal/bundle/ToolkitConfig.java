package dev.cdigen.internal.bundle;

import static java.util.Objects.requireNonNull;

import dev.cdigen.finding.Code;
import dev.cdigen.internal.discover.TegraLists;
import dev.cdigen.internal.text.SyntaxException;
import dev.cdigen.internal.text.TomlFile;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.tomlj.Toml;
import org.tomlj.TomlArray;
import org.tomlj.TomlParseResult;
import org.tomlj.TomlVersion;
import org.tomlj.TomlWriteOptions;

/** The {@code config.toml} of NVIDIA's runtime. Edits leave the host's comments and other settings as they are. */
final class ToolkitConfig {
    static final String PATH = "/etc/nvidia-container-runtime/config.toml";

    private static final String MODE = "nvidia-container-runtime.mode";
    private static final String MODES = "nvidia-container-runtime.modes.";

    /** The settings that name a program, which the node has in one directory. */
    private static final Map<String, String> PROGRAMS = Map.of(
            "nvidia-container-cli.path", "nvidia-container-cli",
            "nvidia-container-runtime-hook.path", "nvidia-container-runtime-hook",
            "nvidia-ctk.path", "nvidia-ctk");

    private final TomlParseResult document;

    ToolkitConfig(String text) {
        try {
            document = TomlFile.requireDocument(text);
        } catch (SyntaxException e) {
            throw Code.TOOLKIT_CONFIG_INVALID.refusal(PATH + ":" + e.line(), e.problem(), "correct that line");
        }
    }

    /** Replaces whatever describes the host and is untrue of the node. */
    void correctForNode() {
        // The @ means the runtime's own machine, and not the container. Only Ubuntu has an ldconfig.real.
        set("nvidia-container-cli.ldconfig", "@/sbin/ldconfig");
        correct("nvidia-container-cli.root", "/");
        correct(MODES + "csv.mount-spec-path", TegraLists.DIRECTORY);
        PROGRAMS.forEach((key, program) -> {
            if (find(key) instanceof String path && path.startsWith("/")) {
                set(key, Toolkit.BIN.append(program).toString());
            }
        });
        include("nvidia-container-runtime.runtimes", "runc");
    }

    /** Makes the runtime look up a bare name, such as the plugin's {@code tegra}, in a spec of this kind. */
    void useSpec(String kind) {
        set(MODE, "cdi");
        if (!kind.equals(Objects.requireNonNullElse(find(MODES + "cdi.default-kind"), "nvidia.com/gpu"))) {
            set(MODES + "cdi.default-kind", kind);
        }
        include(MODES + "cdi.spec-dirs", BundledSpec.DIRECTORY);
    }

    boolean isInCdiMode() {
        return "cdi".equals(find(MODE));
    }

    String text() {
        return document.toToml(TomlWriteOptions.defaults().withVersion(TomlVersion.V1_0_0));
    }

    /** An absent setting has a default that is right for the node. */
    private void correct(String key, String value) {
        if (find(key) != null) {
            set(key, value);
        }
    }

    private void include(String key, String item) {
        if (find(key) instanceof TomlArray items && !items.toList().contains(item)) {
            document.getOrCreateArray(Toml.parseDottedKey(key)).add(item);
        }
    }

    private void set(String key, String value) {
        if (!value.equals(find(key))) {
            document.set(Toml.parseDottedKey(key), value);
        }
    }

    private @Nullable Object find(String key) {
        List<String> names = Toml.parseDottedKey(key);
        for (int length = 1; length < names.size(); length++) {
            List<String> table = names.subList(0, length);
            if (document.contains(table) && !document.isTable(table)) {
                throw Code.TOOLKIT_CONFIG_INVALID.refusal(
                        PATH + ":"
                                + requireNonNull(document.inputPositionOf(table))
                                        .line(),
                        String.join(".", table) + " is not a table",
                        "write it as [" + String.join(".", table) + "]");
            }
        }
        return document.get(names);
    }
}
