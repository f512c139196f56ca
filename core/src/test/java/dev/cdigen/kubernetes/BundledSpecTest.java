package dev.cdigen.kubernetes;

import static dev.cdigen.kubernetes.Bundles.PLAIN;
import static dev.cdigen.kubernetes.Bundles.entries;
import static dev.cdigen.kubernetes.Bundles.extras;
import static dev.cdigen.kubernetes.Bundles.refusal;
import static dev.cdigen.kubernetes.Bundles.specFile;
import static dev.cdigen.kubernetes.Bundles.warnings;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.Cdi;
import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.internal.bundle.Bundle;
import dev.cdigen.internal.bundle.Member;
import dev.cdigen.internal.host.ContainerPath;
import dev.cdigen.internal.host.FileStatus;
import dev.cdigen.spec.Mount;
import dev.cdigen.spec.Spec;
import dev.cdigen.spec.SpecFormat;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Hosts;
import dev.cdigen.testing.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BundledSpecTest {
    private static final String SPEC = """
            cdiVersion: 0.5.0
            kind: nvidia.com/gpu
            devices:
            - {name: all, containerEdits: {env: [A=1]}}
            - {name: tegra, containerEdits: {env: [A=1]}}
            containerEdits:
              %s
            """;

    private final FakeHost host = Hosts.bareJetson("");

    @Test
    void generatedSpecComesWithTheCallersFilesAndOurRuntime() throws IOException {
        FakeHost board = Hosts.bareJetson("");
        Spec spec = Cdi.generate(board, GenerateOptions.defaults()).spec();
        List<Member> own = List.of(
                Member.copy(ContainerPath.of("/opt/a.jar"), Bundles.specFile("b.jar", "bytes")),
                Member.written(ContainerPath.of("/usr/local/bin/start"), 0755, "#!/bin/sh\n"));
        Path file = FakeHost.create().root().resolve("node.tar");

        Bundle.collect(board, Bundles.PLAIN.withGeneratedSpec(spec).request(), own)
                .planWrite(file)
                .apply();

        Map<String, String> extras = Bundles.extras(Bundles.entries(file));
        assertTrue(extras.remove("usr/bin/nvidia-container-runtime").contains("\"/etc/cdi/cdigen-runtime.table\""));
        assertTrue(extras.remove("etc/cdi/cdigen-runtime.table").contains("\"nvidia.com/gpu=tegra\""));
        assertEquals(
                Map.of(
                        "etc/cdi/nvidia.json", spec.text(SpecFormat.JSON),
                        "opt/a.jar", "bytes",
                        "usr/local/bin/start", "#!/bin/sh\n"),
                extras);
    }

    @Test
    void bundleNeverReplacesItsSpec() throws IOException {
        Path spec = specFile("gpu.yaml", SPEC.formatted("env: [B=2]"));

        assertEquals(
                List.of("bundle-conflict " + spec),
                Outcome.refusal(
                        () -> NodeBundle.collect(host, PLAIN.withSpec(spec)).planWrite(spec)));
    }

    @ParameterizedTest
    @CsvSource({"gpu.yaml, gpu.yaml", "gpu.yml, gpu.yml.yaml"})
    void specArrivesUnchangedUnderANameThatEnginesRead(String name, String inNode) throws IOException {
        String text = SPEC.formatted("env: [B=2] # kept");

        assertEquals(text, entries(host, PLAIN.withSpec(specFile(name, text))).get("etc/cdi/" + inNode));
    }

    @Test
    void mountsAndNvidiasHookArePackedThoughNoListNamesThem() throws IOException {
        host.file("/data/model", "m").script("/usr/bin/nvidia-cdi-hook", "hook");
        BundleOptions options = with(
                "{mounts: [{hostPath: /data, containerPath: /d, options: [bind]}, {hostPath: /dev/shm, containerPath: /s, options: [bind]}],"
                        + " hooks: [{hookName: createContainer, path: /usr/bin/nvidia-cdi-hook}]}");

        assertEquals(
                List.of(
                        "data/model",
                        "etc/cdi/cdigen-runtime.table",
                        "etc/cdi/s.yaml",
                        "etc/nvidia-container-runtime/config.toml",
                        "usr/bin/nvidia-cdi-hook",
                        "usr/bin/nvidia-container-runtime"),
                List.copyOf(extras(host, options).keySet()));
        assertEquals(List.of(), warnings(host, options));
    }

    @Test
    void hostPathOfAFileThatIsPackedElsewhereBecomesALink() throws IOException {
        DiscoverOptions mapped = DiscoverOptions.defaults().withPathMap(Map.of("/opt/gpu", "/usr/lib/gpu"));

        Map<String, String> entries =
                entries(host, BundleOptions.of(mapped).withSpec(Bundles.generatedSpec(host, mapped)));

        assertEquals("-> /usr/lib/gpu/libcuda.so.1.1", entries.get("opt/gpu/libcuda.so.1.1"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void everyMountOfADiscreteGpusSpecIsAnEntry(boolean nixos) throws IOException {
        FakeHost discrete = nixos ? Hosts.nixos(FakeHost.create()) : Hosts.debian(FakeHost.create());
        Path spec = Bundles.generatedSpec(discrete, DiscoverOptions.defaults());

        Set<String> names = entries(discrete, PLAIN.withSpec(spec)).keySet();

        assertEquals(List.of(), warnings(discrete, PLAIN.withSpec(spec)));
        for (Mount mount :
                Spec.parse(Files.readString(spec), "nvidia.json").edits().mounts()) {
            String path = mount.hostPath() + "/";
            assertTrue(
                    names.stream()
                            .anyMatch(name -> ("/" + name.replaceFirst("^lib/", "usr/lib/") + "/").startsWith(path)),
                    path);
        }
    }

    @Test
    void mountThatTheHostLacksIsRefusedWithItsLine() {
        assertEquals(
                List.of("spec-stale /s.yaml:7"),
                refusal(host, with("mounts: [{hostPath: /gone, containerPath: /g, options: [bind]}]")));
    }

    @Test
    void invalidSpecIsRefused() {
        assertEquals(List.of("spec-invalid /s.yaml:7"), refusal(host, with("env: [no-value]")));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            mounts: [{hostPath: /opt/socket, containerPath: /s, options: [bind]}] | /s.yaml:7
            mounts: [{hostPath: /run/file, containerPath: /s, options: [bind]}] | /s.yaml
            hooks: [{hookName: createContainer, path: /bin/sh}] | /s.yaml:7
            hooks: [{hookName: createContainer, path: /opt/nvidia-ctk, args: [/sbin/ldconfig.real]}] | /s.yaml:7
            deviceNodes: [{path: /dev/x, hostPath: /opt/dev/x}] | /s.yaml:7
            """)
    void whatTheNodeWillLackIsWarnedOf(String edits, String location) throws IOException {
        host.special("/opt/socket", FileStatus.of(FileStatus.Type.SOCKET, 0777))
                .file("/run/file", "")
                .script("/bin/sh", "")
                .script("/opt/nvidia-ctk", "");

        assertEquals(List.of("bundle-spec-unmet " + location), warnings(host, with(edits)));
        assertFalse(entries(host, with(edits)).containsKey("bin/sh"));
    }

    @Test
    void jetsonSpecWithoutThePluginsDeviceIsWarnedOf() throws IOException {
        Path spec = specFile("s.yaml", SPEC.formatted("env: [B=2]").replace("tegra", "other"));

        assertEquals(List.of("bundle-spec-unmet /s.yaml"), warnings(host, PLAIN.withSpec(spec)));
    }

    private static BundleOptions with(String edits) {
        return PLAIN.withSpec(specFile("s.yaml", SPEC.formatted(edits)));
    }
}
