package dev.cdigen.internal.containerd;

import static dev.cdigen.containerd.ConfigFixture.AS_DEFAULT;
import static dev.cdigen.containerd.ConfigFixture.CONFIG;
import static dev.cdigen.containerd.ConfigFixture.DROP_IN;
import static dev.cdigen.containerd.ConfigFixture.NODE;
import static dev.cdigen.containerd.ConfigFixture.summary;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.containerd.ConfigFixture;
import dev.cdigen.containerd.RuntimeOptions;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Severity;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ContainerdChecksTest {
    private static final String NVIDIA = """
            [CRI.containerd.runtimes.nvidia]
            runtime_type = 'SHIM'
            options.BinaryName = '/usr/bin/nvidia-container-runtime'
            options.SystemdCgroup = true
            """;

    /** Sixteen lines. */
    private static final String HEALTHY = NODE + NVIDIA + """
            [CRI]
            enable_cdi = true
            [CRI.containerd]
            default_runtime_name = 'nvidia'
            """;

    private static final String IMPORTS = "imports = ['/etc/containerd/conf.d/*.toml']\n";

    private static List<String> check(ConfigFixture node, String release) throws IOException {
        return summary(node.check(release));
    }

    static Stream<Arguments> faults() {
        return Stream.of(
                Arguments.of(HEALTHY, List.of()),
                Arguments.of("version = 3\n", List.of()),
                Arguments.of(HEALTHY.replace("'/usr/bin/", "'"), List.of()),
                Arguments.of(
                        HEALTHY.replace("'nvidia'", "'${RUNTIME}'"), List.of("NOTE runtime-unselected config.toml:9")),
                Arguments.of(
                        HEALTHY.replace("[CRI.containerd]\n", ""),
                        List.of(
                                "ERROR containerd-misplaced-key config.toml:15",
                                "NOTE runtime-unselected config.toml:9")),
                Arguments.of(HEALTHY + "enable_cdi = true\n", List.of("ERROR containerd-misplaced-key config.toml:17")),
                Arguments.of(HEALTHY + IMPORTS, List.of("ERROR containerd-misplaced-key config.toml:17")),
                Arguments.of(
                        "version = 4\n[CRI]\nenable_cdi = true\n",
                        List.of("ERROR containerd-misplaced-key config.toml:3")),
                Arguments.of(
                        "version = 3\n[plugins.io.containerd.cri.v1.runtime]\nenable_cdi = true\n",
                        List.of("ERROR containerd-misplaced-key config.toml:3")),
                Arguments.of(
                        "version = 3\n[CRI3.containerd.runtimes.runc.options]\nsystemd_cgroup = true\n",
                        List.of("ERROR containerd-misplaced-key config.toml:3")),
                Arguments.of("disabled_plugins = ['cri']\n", List.of("WARNING containerd-cri-disabled config.toml:1")),
                Arguments.of(
                        HEALTHY.replace("cdi = true", "cdi = false"),
                        List.of("WARNING containerd-cdi-off config.toml:14")),
                Arguments.of(
                        "version = 3\n[CRI3.containerd]\ndefault_runtime_name = 'nvidia'\n",
                        List.of("ERROR containerd-default-missing config.toml:3")),
                Arguments.of(HEALTHY.replace("/usr/bin", "/opt"), List.of("ERROR runtime-file-missing config.toml:11")),
                Arguments.of(
                        HEALTHY.replace("options.SystemdCgroup = true", "base_runtime_spec = '/gone'"),
                        List.of(
                                "WARNING runtime-cgroup-mismatch config.toml:9",
                                "ERROR runtime-file-missing config.toml:12")),
                Arguments.of(
                        HEALTHY.replace("nvidia]\nruntime_type = 'SHIM'", "nvidia]"),
                        List.of("ERROR runtime-type-missing config.toml:9")),
                Arguments.of("version = 2\n[a\n", List.of("ERROR containerd-config-invalid config.toml:2")));
    }

    @ParameterizedTest
    @MethodSource("faults")
    void eachFaultIsFoundAtItsLineAndNothingElseIs(String config, List<String> expected) throws IOException {
        assertEquals(expected, check(ConfigFixture.of(config), ""));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "1.6", "1.7", "2.0", "2.3"})
    void whatConfigureWritesIsHealthy(String release) throws IOException {
        for (RuntimeOptions options : List.of(AS_DEFAULT, AS_DEFAULT.withDropIn(DROP_IN))) {
            ConfigFixture node = ConfigFixture.of("");
            node.configure(options);
            assertEquals(List.of(), check(node, release));
        }
    }

    @Test
    void aHostWithoutContainerdIsSkipped() throws IOException {
        assertEquals(List.of(), new ConfigFixture().check(""));
    }

    @Test
    void aFaultOfSomeReleasesIsAnErrorOnlyOnceOneOfThemIsNamed() throws IOException {
        ConfigFixture node =
                ConfigFixture.of("version = 2\n[CRI]\nenable_cdi = true\n[CRI.containerd.runtimes.kata]\n");
        assertEquals(List.of("ERROR containerd-default-missing config.toml:4"), check(node, "1.7"));
        assertEquals(List.of(), check(node, "2.1"));
        Finding finding = node.check("").get(0);
        assertEquals(Severity.WARNING, finding.severity());
        assertTrue(finding.message().startsWith("on containerd 1.6, 1.7: "), finding.message());
    }

    @Test
    void aDropInThatNothingImportsIsFound() throws IOException {
        ConfigFixture node =
                ConfigFixture.of("version = 3\n").file(DROP_IN, NVIDIA).file("/etc/containerd/conf.d/other.toml", "");
        assertEquals(List.of("WARNING containerd-drop-in-unused conf.d/nvidia.toml"), check(node, ""));
    }

    @Test
    void aDropInWipesTheRootOnOneXAlone() throws IOException {
        ConfigFixture node = ConfigFixture.of(IMPORTS + HEALTHY).file(DROP_IN, "[CRI]\nenable_cdi = true\n");
        assertEquals(List.of("WARNING containerd-drop-in-wipes conf.d/nvidia.toml:1"), check(node, "1.7"));
        assertEquals(List.of(), check(node, "2.0"));
    }

    @Test
    void aDropInThatCopiesTheRootIsFineUntilTheRootChanges() throws IOException {
        String image = "[CRI.cni]\nbin_dir = '/opt/cni'\n";
        ConfigFixture node = ConfigFixture.of(IMPORTS + NODE + image).file(DROP_IN, HEALTHY + image);
        assertEquals(List.of(), check(node, ""));
        node.edit(CONFIG, text -> text.replace("/opt/cni", "/usr/lib/cni"));
        assertEquals(List.of("WARNING containerd-drop-in-outdated conf.d/nvidia.toml:18"), check(node, ""));
    }

    @Test
    void aDropInNewerThanTheRootIsAnError() throws IOException {
        ConfigFixture node = ConfigFixture.of(IMPORTS + HEALTHY).file(DROP_IN, "version = 4\n");
        assertEquals(List.of("ERROR containerd-config-version conf.d/nvidia.toml:1"), check(node, ""));
    }
}
