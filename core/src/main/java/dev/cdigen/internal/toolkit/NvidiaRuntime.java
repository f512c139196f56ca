package dev.cdigen.internal.toolkit;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Tree;
import dev.cdigen.internal.text.Entry;
import dev.cdigen.internal.text.SyntaxException;
import dev.cdigen.internal.text.TomlFile;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** NVIDIA's runtime, the wrapper around runc that its container toolkit installs, with the settings that it reads ({@code api/config/v1/config.go} in the toolkit 1.20.0). */
public final class NvidiaRuntime {
    public static final String PROGRAM = "nvidia-container-runtime";

    /** What its legacy mode runs, and what Docker runs for {@code --gpus} where that does not go through CDI. */
    public static final String HOOK = "nvidia-container-runtime-hook";

    /** In a script, this shows that it only stands in for {@code nvidia-cdi-hook}. */
    public static final String STAND_IN_MARK = "# Written by cdigen.";

    public static final String MODE = PROGRAM + ".mode";

    private static final String CONFIG = PROGRAM + "/config.toml";

    private final String program;

    private final TomlFile settings;

    private NvidiaRuntime(String program, TomlFile settings) {
        this.program = program;

        this.settings = settings;
    }

    /** Returns whether an engine that runs this program, given by path or bare name, runs NVIDIA's runtime. */
    public static boolean isProgram(String program) {
        String name = program.substring(program.lastIndexOf('/') + 1);
        return name.startsWith(PROGRAM) && !name.equals(HOOK);
    }

    /** Returns whether the host has the program where NVIDIA's packages or its GPU Operator put it. */
    public static boolean isInstalled(Tree host) throws IOException {
        return Lists.any(
                List.of("/usr/bin", "/usr/local/bin", "/usr/local/nvidia/toolkit"),
                directory ->
                        host.findFile(HostPath.of(directory).append(PROGRAM)).isPresent());
    }

    /**
     * Reads the settings of one of the runtime's programs. The GPU Operator keeps them beside its own copy.
     *
     * @throws CdiException if they are not TOML
     */
    public static NvidiaRuntime read(Tree host, String program) throws IOException {
        HostPath beside = HostPath.ROOT.resolve(program).parent().append(".config/" + CONFIG);
        HostPath file = host.findFile(beside).isPresent() ? beside : HostPath.of("/etc/" + CONFIG);
        try {
            return new NvidiaRuntime(
                    program, TomlFile.parse(file.toString(), host.text(file).orElse("")));
        } catch (SyntaxException e) {
            throw Code.TOOLKIT_CONFIG_INVALID.refusal(
                    file + ":" + e.line(),
                    "no container starts under NVIDIA's runtime, as this is " + e.getMessage(),
                    "correct this line");
        }
    }

    /** Returns how it finds a GPU's files. A build such as {@code .cdi} is tied to the mode in its name. */
    public String mode() {
        return Stream.of("cdi", "legacy")
                .filter(mode -> program.endsWith("." + mode))
                .findFirst()
                .orElseGet(() -> string(MODE, "auto"));
    }

    /** Returns whether it takes its devices from CDI specs, and so has none without them. */
    public boolean needsSpecs() {
        return mode().equals("cdi");
    }

    public String string(String key, String usual) {
        return entry(key).map(entry -> entry.value().toString()).orElse(usual);
    }

    public boolean flag(String key, boolean usual) {
        return entry(key).map(entry -> entry.value().equals(true)).orElse(usual);
    }

    public List<String> strings(String key, List<String> usual) {
        return entry(key).map(Entry::strings).orElse(usual);
    }

    /** Returns where a key is set, or just the file if it is not. */
    public String locate(String key) {
        return settings.locate(names(key));
    }

    private Optional<Entry> entry(String key) {
        return settings.entry(names(key));
    }

    private static List<String> names(String dottedKey) {
        return List.of(dottedKey.split("\\.", -1));
    }
}
