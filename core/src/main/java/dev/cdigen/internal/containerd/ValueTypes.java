package dev.cdigen.internal.containerd;

import dev.cdigen.finding.Code;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.text.Entry;
import dev.cdigen.internal.text.KeyPaths;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The types that containerd demands of the keys that matter here. A wrong one stops the daemon or its CRI plugin. {@link Keys} names the upstream files. */
final class ValueTypes {
    private enum Type {
        TABLE("a table, such as [a.b] and not [[a.b]]"),
        STRING("a string in quotes"),
        STRINGS("a list of strings, such as [\"a\"]"),
        BOOLEAN("true or false, without quotes"),
        VERSION("a number from 1 to " + Keys.NEWEST_VERSION + ", without quotes");

        private final String description;

        Type(String description) {
            this.description = description;
        }

        boolean admits(Entry entry) {
            Object value = entry.value();
            return switch (this) {
                case TABLE -> entry.isTable();
                case STRING -> value instanceof String;
                case STRINGS -> value instanceof List<?> items && items.stream().allMatch(String.class::isInstance);
                case BOOLEAN -> value instanceof Boolean;
                case VERSION -> value instanceof Long number && number >= 0 && number <= Keys.NEWEST_VERSION;
            };
        }
    }

    private static final Map<List<String>, Type> AT_THE_TOP = Map.of(
            Keys.VERSION, Type.VERSION,
            Keys.IMPORTS, Type.STRINGS,
            Keys.DISABLED_PLUGINS, Type.STRINGS,
            Keys.REQUIRED_PLUGINS, Type.STRINGS,
            Keys.PLUGINS, Type.TABLE);

    private static final Map<List<String>, Type> IN_CRI = Map.ofEntries(
            Map.entry(List.of(), Type.TABLE),
            Map.entry(Keys.ENABLE_CDI, Type.BOOLEAN),
            Map.entry(Keys.CDI_SPEC_DIRS, Type.STRINGS),
            Map.entry(KeyPaths.parent(Keys.RUNTIMES), Type.TABLE),
            Map.entry(Keys.DEFAULT_NAME, Type.STRING),
            Map.entry(Keys.RUNTIMES, Type.TABLE));

    private static final Map<List<String>, Type> IN_A_RUNTIME = Map.ofEntries(
            Map.entry(List.of(), Type.TABLE),
            Map.entry(Keys.TYPE, Type.STRING),
            Map.entry(Keys.BASE_SPEC, Type.STRING),
            Map.entry(KeyPaths.parent(Keys.BINARY), Type.TABLE),
            Map.entry(Keys.BINARY, Type.STRING),
            Map.entry(Keys.SYSTEMD_CGROUP, Type.BOOLEAN));

    private ValueTypes() {}

    static void require(ConfigFile file) {
        Findings findings = new Findings();
        file.toml().entries().forEach((key, entry) -> {
            Type type = typeOf(key);
            if (type != null && !type.admits(entry)) {
                findings.add(Code.CONTAINERD_CONFIG_INVALID.at(
                        file.locate(key),
                        KeyPaths.dotted(key) + " has the wrong kind of value",
                        "write " + type.description));
            }
        });
        findings.requireNoErrors();
    }

    private static @Nullable Type typeOf(List<String> key) {
        if (key.size() < 2 || !KeyPaths.startsWith(key, Keys.PLUGINS) || !Keys.CRI_TABLES.contains(key.get(1))) {
            return AT_THE_TOP.get(key);
        }
        List<String> inCri = key.subList(2, key.size());
        int runtimeDepth = Keys.RUNTIMES.size() + 1;
        return inCri.size() >= runtimeDepth && KeyPaths.startsWith(inCri, Keys.RUNTIMES)
                ? IN_A_RUNTIME.get(inCri.subList(runtimeDepth, inCri.size()))
                : IN_CRI.get(inCri);
    }
}
