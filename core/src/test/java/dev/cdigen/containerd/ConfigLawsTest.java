package dev.cdigen.containerd;

import static dev.cdigen.containerd.ConfigFixture.AS_DEFAULT;
import static dev.cdigen.containerd.ConfigFixture.CONFIG;
import static dev.cdigen.containerd.ConfigFixture.DROP_IN;
import static dev.cdigen.containerd.ConfigFixture.toml;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.internal.containerd.Keys;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Assume;
import net.jqwik.api.Combinators;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.tomlj.Toml;
import org.tomlj.TomlTable;

/** Laws that hold for any config, however it is laid out. */
class ConfigLawsTest {
    private static final List<String> RUNC_LAYOUTS = List.of(
            "",
            "[P.containerd.runtimes.runc]\nruntime_type = 'SHIM'\n",
            "  [P.containerd.runtimes.runc.options] # cgroups\n    SystemdCgroup = true\n",
            "[P.containerd.runtimes]\nrunc.runtime_type = 'SHIM'\nrunc.options.SystemdCgroup = true\n",
            "[P.containerd.runtimes]\nrunc = { runtime_type = 'SHIM', options = { SystemdCgroup = true } }\n",
            "[ P.containerd.runtimes.'runc' ]\nruntime_type = 'SHIM'\npod_annotations = [\n  'a', # first\n  'b',\n]\n");

    private static final List<String> OTHER_TABLES = List.of(
            "# about the plugin\n[P]\nenable_cdi = false  # off\n",
            "[P.containerd]\n\tdefault_runtime_name='runc'\n",
            "[P.cni]\nconf_template = '''\n[not.a.table]\n'''\n",
            "[plugins]\n",
            "[grpc]\n  uid = 0x0 # root\n#[debug]\n#  level = 'info'\n",
            "\n\n# a stray comment, é\n\n",
            "[[unknown]]\nwhen = 1979-05-27T07:32:00Z\n");

    @Provide
    Arbitrary<String> configs() {
        Arbitrary<List<String>> tables = Combinators.combine(
                        Arbitraries.of(RUNC_LAYOUTS), Arbitraries.subsetOf(OTHER_TABLES))
                .flatAs((runc, others) -> Arbitraries.shuffle(
                        Stream.concat(Stream.of(runc), others.stream().sorted()).toList()));
        Arbitrary<Boolean> flag = Arbitraries.of(false, true);
        return Combinators.combine(Arbitraries.integers().between(1, 4), tables, flag, flag)
                .as((version, parts, crlf, unended) -> {
                    String plugin = version == 1 ? "plugins.cri" : "plugins.'" + Keys.criPlugin(version) + "'";
                    String text = (version == 1 ? "" : "version = " + version + "\n")
                            + String.join("", parts).replaceAll("(?<=\\[ ?)P", plugin);
                    text = unended ? text.stripTrailing() : text;
                    return toml(crlf ? text.replace("\n", "\r\n") : text);
                });
    }

    @Provide
    Arbitrary<RuntimeOptions> options() {
        return Arbitraries.of(
                RuntimeOptions.defaults(),
                AS_DEFAULT,
                AS_DEFAULT.withRuntimeName("gpu").withCdi(false),
                RuntimeOptions.defaults().withRuntimePath("/opt/runtime").withRuntimeClassFile("/srv/k8s/class.yaml"),
                RuntimeOptions.defaults().withCdiOnly(true));
    }

    @Property(seed = "1", tries = 200, edgeCases = EdgeCasesMode.NONE)
    void aSecondRunChangesNothing(@ForAll("configs") String config, @ForAll("options") RuntimeOptions options)
            throws IOException {
        ConfigFixture node = ConfigFixture.of(config);
        node.configure(options);
        assertEquals(List.of(), node.containerd().configure(options).changes());
    }

    @Property(seed = "2", tries = 200, edgeCases = EdgeCasesMode.NONE)
    void removeGivesBackEveryByteAfterAnyRuns(@ForAll("configs") String config, @ForAll("options") RuntimeOptions later)
            throws IOException {
        ConfigFixture node = ConfigFixture.of(config);
        Map<String, String> before = node.everything();
        node.configure(RuntimeOptions.defaults());
        node.configure(later);
        assertEquals(List.of(), node.remove());
        assertEquals(before, node.everything());
    }

    @Property(seed = "3", tries = 300, edgeCases = EdgeCasesMode.NONE)
    void nothingElseChanges(@ForAll("configs") String config, @ForAll("options") RuntimeOptions options)
            throws IOException {
        ConfigFixture node = ConfigFixture.of(config);
        node.configure(options);
        String edited = node.text(CONFIG);

        Iterator<String> remaining = edited.lines().iterator();
        for (String line : config.lines()
                .filter(line -> !line.matches(".*(enable_cdi|default_runtime_name).*"))
                .toList()) {
            assertTrue(skipTo(remaining, line), () -> "lost or moved: " + line + "\n" + edited);
        }
        assertEquals(othersValues(config, options), othersValues(edited, options));
        assertEquals(config.contains("# off"), edited.contains("# off"));
        assertEquals(config.contains("\r"), !edited.replace("\r\n", "").contains("\n"), edited);
    }

    @Property(seed = "4", tries = 200, edgeCases = EdgeCasesMode.NONE)
    void removeKeepsALaterEditAndTakesBackTheRest(
            @ForAll("configs") String config, @ForAll("options") RuntimeOptions options) throws IOException {
        UnaryOperator<String> later = text -> "oom_score = 7\n" + text + "\n# mine\n[metrics]\naddress = ''\n";
        ConfigFixture node = ConfigFixture.of(config);
        node.configure(RuntimeOptions.defaults());
        node.edit(CONFIG, later);
        node.configure(options);

        assertEquals(List.of(), node.remove());

        assertEquals(nonBlankLines(later.apply(config)), nonBlankLines(node.text(CONFIG)));
    }

    @Property(seed = "5", tries = 100, edgeCases = EdgeCasesMode.NONE)
    void aDropInLeavesTheRootButForItsImportAndIsUndoneExactly(@ForAll("configs") String config) throws IOException {
        Assume.that(config.startsWith("version"));
        ConfigFixture node = ConfigFixture.of(config);
        Map<String, String> before = node.everything();
        Containerd containerd = node.containerd().withRelease("2.3");
        containerd.configure(AS_DEFAULT.withDropIn(DROP_IN)).apply();

        List<String> expected = new ArrayList<>(nonBlankLines(config));
        expected.add(1, "imports = [\"" + DROP_IN + "\"]");
        assertEquals(expected, nonBlankLines(node.text(CONFIG)));
        assertEquals(
                List.of(), containerd.configure(AS_DEFAULT.withDropIn(DROP_IN)).changes());
        node.remove();
        assertEquals(before, node.everything());
    }

    private static boolean skipTo(Iterator<String> lines, String wanted) {
        while (lines.hasNext()) {
            if (lines.next().equals(wanted)) {
                return true;
            }
        }
        return false;
    }

    private static List<String> nonBlankLines(String text) {
        return text.lines().filter(line -> !line.isBlank()).toList();
    }

    /** Returns the values that are none of our business, as the TOML library reads them. */
    private static Map<String, String> othersValues(String text, RuntimeOptions options) {
        TomlTable document = Toml.parse(text);
        String ours = "version|.*\\.(enable_cdi|default_runtime_name|runc\\.runtime_type|runtimes\\."
                + options.toRequest().name() + "\\..*)";
        return document.dottedKeySet().stream()
                .filter(key -> !key.matches(ours))
                .collect(Collectors.toMap(
                        key -> key,
                        key -> document.isArray(key)
                                ? document.getArray(key).toJson()
                                : document.get(key).toString()));
    }
}
