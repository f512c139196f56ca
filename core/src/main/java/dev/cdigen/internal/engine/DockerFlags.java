package dev.cdigen.internal.engine;

import dev.cdigen.engine.Setting;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.internal.engine.EngineConfig.OciRuntime;
import dev.cdigen.internal.text.Json;
import dev.cdigen.internal.text.Node;
import dev.cdigen.internal.text.SyntaxException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The settings that dockerd gets as flags. It does not start if a key of {@code daemon.json} is also a flag, but it
 * merges runtimes from both ({@code findConfigurationConflicts} in moby 29.7.2, {@code daemon/config/config.go}).
 */
record DockerFlags(Launch launch) {
    private record Pair(String key, String flag, String alias) {
        Pair(String key, String flag) {
            this(key, flag, flag);
        }
    }

    private static final List<Pair> EXCLUSIVE = List.of(
            new Pair("hosts", "host", "H"),
            new Pair("features", "feature"),
            new Pair("cdi-spec-dirs", "cdi-spec-dir"),
            new Pair("default-runtime", "default-runtime"));

    Optional<Setting<Boolean>> cdiEnabled() {
        return launch.values("feature").stream()
                .map(feature -> feature.split("=", 2))
                .filter(parts -> parts[0].equals("cdi"))
                .map(parts -> given(parts.length == 1 || Launch.isTrue(parts[1])))
                .reduce((earlier, later) -> later);
    }

    Optional<Setting<List<String>>> specDirectories() {
        return Optional.of(launch.values("cdi-spec-dir"))
                .filter(directories -> !directories.isEmpty())
                .map(this::given);
    }

    Optional<Setting<String>> defaultRuntime() {
        return launch.value("default-runtime").map(this::given);
    }

    List<OciRuntime> runtimes() {
        return launch.values("add-runtime").stream()
                .map(runtime -> runtime.split("=", 2))
                .filter(parts -> parts.length == 2)
                .map(parts -> new OciRuntime(parts[0].strip(), given(parts[1].strip())))
                .toList();
    }

    /** Returns an error for each key of a {@code daemon.json} that is also a flag. */
    List<Finding> clashes(Object file, String text) {
        List<Finding> clashes = new ArrayList<>();
        for (Pair pair : EXCLUSIVE) {
            if (isGiven(pair) && member(text, pair).isPresent()) {
                clashes.add(Code.ENGINE_CONFIG_INVALID.at(
                        file + ":" + member(text, pair).orElseThrow().line(),
                        launch.place() + " also has --" + pair.flag() + ", so Docker does not start",
                        "keep the setting in only one of the two"));
            }
        }
        return clashes;
    }

    /** Refuses an edit of {@code daemon.json} that adds a key which is also a flag. */
    void requireNoNewClash(String before, String after) {
        for (Pair pair : EXCLUSIVE) {
            if (isGiven(pair)
                    && member(before, pair).isEmpty()
                    && member(after, pair).isPresent()) {
                throw Code.ENGINE_EDIT_REFUSED.refusal(
                        launch.place(),
                        "dockerd is started with --" + pair.flag() + ", and stops if daemon.json has \"" + pair.key()
                                + "\" too",
                        "move the setting to daemon.json");
            }
        }
    }

    private boolean isGiven(Pair pair) {
        return launch.value(pair.flag(), pair.alias()).isPresent();
    }

    private static Optional<Node> member(String text, Pair pair) {
        try {
            return Json.parse(text).member(pair.key());
        } catch (SyntaxException blankOrReportedByTheReader) {
            return Optional.empty();
        }
    }

    private <T> Setting<T> given(T value) {
        return new Setting<>(value, Optional.of(launch.place()));
    }
}
