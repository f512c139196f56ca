package dev.cdigen.kubernetes;

import static dev.cdigen.kubernetes.Bundles.PLAIN;
import static dev.cdigen.kubernetes.Bundles.extras;
import static dev.cdigen.kubernetes.Bundles.refusal;
import static dev.cdigen.kubernetes.Bundles.warnings;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Hosts;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ToolkitTest {
    private static final String CONFIG = "/etc/nvidia-container-runtime/config.toml";

    private final FakeHost host = Hosts.bareJetson("").script("/usr/local/bin/nvidia-container-runtime", "runtime");

    @Test
    void programsLandInUsrBinAndAMissingConfigIsMade() throws IOException {
        host.script("/opt/ctk", "ctk")
                .link("/usr/bin/nvidia-ctk", "/opt/ctk")
                .file("/usr/lib64/libnvidia-container.so.1", "library");

        assertEquals(
                Map.of(
                        "usr/bin/nvidia-container-runtime", "runtime",
                        "usr/bin/nvidia-ctk", "ctk",
                        "usr/lib/aarch64-linux-gnu/libnvidia-container.so.1", "library",
                        "etc/nvidia-container-runtime/config.toml",
                                "[nvidia-container-cli]\nldconfig = \"@/sbin/ldconfig\"\n"),
                extras(host, PLAIN.withToolkit(true)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"\n", "\r\n"})
    void onlyWhatIsUntrueOfTheNodeChanges(String newline) throws IOException {
        String config = """
                # Ours.
                [nvidia-container-cli]
                #debug = "/var/log/cli.log"
                ldconfig = "@/sbin/%s"
                root = "%s"

                [nvidia-container-runtime]
                mode = "%s" # was csv
                runtimes = [%s]

                [nvidia-container-runtime.modes.cdi]
                default-kind = "%s"
                spec-dirs = [%s]

                [nvidia-ctk]
                path = "%s/nvidia-ctk"
                """.replace("\n", newline);
        host.file(
                CONFIG,
                "\uFEFF"
                        + config.formatted(
                                "ldconfig.real", "/opt/driver", "auto", "\"crun\"", "a.b/c", "\"/run/cdi\"", "/opt"));
        Path spec = Bundles.generatedSpec(host, DiscoverOptions.defaults());

        assertEquals(
                config.formatted(
                        "ldconfig",
                        "/",
                        "cdi",
                        "\"crun\", \"runc\"",
                        "nvidia.com/gpu",
                        "\"/run/cdi\", \"/etc/cdi\"",
                        "/usr/bin"),
                extras(host, PLAIN.withToolkit(true).withSpec(spec)).get(CONFIG.substring(1)));
    }

    @Test
    void specAloneSetsTheModeAndPacksOnlyOurRuntime() throws IOException {
        Map<String, String> entries =
                extras(host, PLAIN.withSpec(Bundles.generatedSpec(host, DiscoverOptions.defaults())));

        assertEquals(
                Set.of(
                        "etc/cdi/nvidia.json",
                        "etc/cdi/cdigen-runtime.table",
                        "usr/bin/nvidia-container-runtime",
                        CONFIG.substring(1)),
                entries.keySet());
        assertEquals("""
                [nvidia-container-cli]
                ldconfig = "@/sbin/ldconfig"

                [nvidia-container-runtime]
                mode = "cdi"
                """, entries.get(CONFIG.substring(1)));
    }

    @Test
    void cdiModeWithoutASpecIsWarnedOf() throws IOException {
        host.file(CONFIG, "nvidia-container-runtime.mode = 'cdi'\n");

        assertEquals(List.of("toolkit-needs-spec " + CONFIG), warnings(host, PLAIN.withToolkit(true)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"[nvidia-container-cli", "nvidia-container-cli = 1", "[[nvidia-container-runtime]]"})
    void brokenConfigIsRefusedWithItsLine(String line) {
        host.file(CONFIG, "# first\n" + line + "\n");

        assertEquals(List.of("toolkit-config-invalid " + CONFIG + ":2"), refusal(host, PLAIN.withToolkit(true)));
    }

    @Test
    void hostWithoutTheRuntimeIsRefused() {
        assertEquals(
                List.of("toolkit-missing BundleOptions.withToolkit"),
                refusal(Hosts.bareJetson(""), PLAIN.withToolkit(true)));
    }
}
