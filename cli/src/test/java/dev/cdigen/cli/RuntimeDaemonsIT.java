package dev.cdigen.cli;

import static dev.cdigen.cli.ContainerdHost.CRI;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.cli.LiveContainerd.Installed;
import dev.cdigen.containerd.Containerd;
import dev.cdigen.internal.text.Json;
import dev.cdigen.internal.text.Node;
import dev.cdigen.internal.text.SyntaxException;
import dev.cdigen.testing.Exec;
import dev.cdigen.testing.Project;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Real daemons judge the edits, and the model of how each release reads a config. */
class RuntimeDaemonsIT {
    private static final String CRI_V3 = "plugins.'io.containerd.cri.v1.runtime'";
    private static final String SHIM = "runtime_type = 'io.containerd.runc.v2'\n";

    private static List<Installed> releases;

    @TempDir
    Path scratch;

    @BeforeAll
    static void findReleases() throws IOException {
        releases = Installed.all();
    }

    static Stream<String> goldenEdits() throws IOException {
        return ContainerdHost.goldenCases().stream().filter(name -> !name.startsWith("print-"));
    }

    @ParameterizedTest
    @MethodSource("goldenEdits")
    void everyReleaseThatHonoursAnEditedConfigReportsTheEdit(String name) throws Exception {
        ContainerdHost host = ContainerdHost.in(scratch).withGolden(name);
        List<String> options = ContainerdHost.goldenOptions(name);
        assertEquals(0, host.run("configure", options).exitCode());
        List<Installed> honouring = releases.stream()
                .filter(release -> honours(release, host) && !(name.endsWith("2.x") && release.is("1.")))
                .toList();
        if (honouring.isEmpty()) {
            // Only 2.3 reads version 4. Until Debian ships it, 2.x judges the same tables as version 3.
            assertEquals("version-4", name);
            Path config = host.files().root().resolve("etc/containerd/config.toml");
            Files.writeString(config, host.config().replace("version = 4", "version = 3"));
            honouring = releases.stream().filter(release -> release.is("2.")).toList();
        }
        for (Installed release : honouring) {
            CriReport report = CriReport.of(boot(release, host).orElseThrow());

            assertEquals(predict(release, host), report, release.number());
            assertEquals(!release.is("1.6"), report.cdi(), release.number());
            assertEquals(options.contains("--set-as-default") ? "nvidia" : "runc", report.defaultRuntime());
            assertEquals("io.containerd.runc.v2", report.runtimes().get("runc").get(0));
            if (!options.contains("--cdi-only")) {
                boolean renamed = options.contains("gpu");
                assertEquals(
                        List.of(
                                "io.containerd.runc.v2",
                                renamed ? "/opt/nvidia/bin/runtime" : "/usr/bin/nvidia-container-runtime",
                                report.runtimes().get("runc").get(2)),
                        report.runtimes().get(renamed ? "gpu" : "nvidia"));
            }
        }
    }

    static Stream<Arguments> awkwardConfigs() {
        String nvidiaV2 = "[" + CRI + ".containerd.runtimes.nvidia]\n" + SHIM;
        String nvidiaV3 = "[" + CRI_V3 + ".containerd.runtimes.nvidia]\n" + SHIM;
        String runcV2 = "[" + CRI + ".containerd.runtimes.runc]\n" + SHIM;
        String imports = "imports = ['/etc/containerd/other.toml']\n";
        return Stream.of(
                Arguments.of("version = 2\n" + nvidiaV2, ""),
                Arguments.of(nvidiaV2 + runcV2, ""),
                Arguments.of("version = 2\n" + imports + nvidiaV2 + runcV2, "[" + CRI + "]\nenable_cdi = true\n"),
                Arguments.of("version = 2\n" + runcV2 + "[" + CRI_V3 + ".containerd.runtimes.gpu]\n" + SHIM, ""),
                Arguments.of("version = 2\n[" + CRI + "]\ndefault_runtime_name = 'gone'\nENABLE_CDI = true\n", ""),
                Arguments.of("version = 2\n[" + CRI + "]\nEnable_Cdi = true\nsystemd_cgroup = false\n", ""),
                Arguments.of("version = 2\n[" + CRI + "]\nsystemd_cgroup = true\n", ""),
                Arguments.of("version = 2\n[" + CRI + ".containerd.default_runtime]\n" + SHIM, ""),
                Arguments.of("version = 2\n[" + CRI + "]\ndefault_runtime_name = 'gone'\n" + runcV2, ""),
                Arguments.of(
                        "version = 2\n[" + CRI + ".runtimes.runc]\n" + SHIM + "options.SystemdCgroup = true\n", ""),
                Arguments.of("version = 2\n[plugins.cri]\nenable_cdi = true\n", ""),
                Arguments.of("version = 2\ndisabled_plugins = ['cri']\n", ""),
                Arguments.of("\uFEFFversion = 2\n", ""),
                Arguments.of("version = 2\nimports = ['oth*.toml']\n", nvidiaV2 + runcV2),
                Arguments.of(imports, "version = 2\n" + nvidiaV2 + runcV2),
                Arguments.of(
                        "[plugins.cri.containerd.runtimes.runc]\n" + SHIM + "[plugins.cri]\nenable_cdi = false\n", ""),
                Arguments.of("version = 3\n" + nvidiaV2, ""),
                Arguments.of("version = 3\n" + imports, nvidiaV3));
    }

    @Tag("slow")
    @ParameterizedTest
    @MethodSource("awkwardConfigs")
    void showAgreesWithEveryRelease(String config, String other) throws Exception {
        ContainerdHost host = ContainerdHost.in(scratch).withConfig(config);
        host.files().file("/etc/containerd/other.toml", other);
        for (Installed release : releases) {
            // 1.6 loads a later version and ignores it, which show refuses to describe.
            if (!(release.is("1.6") && config.startsWith("version = 3"))) {
                Run show = host.run("show", "--containerd-version", release.number());
                boolean starts = show.exitCode() == 0 && !show.err().contains("CRI does not start");
                assertEquals(
                        starts ? Optional.of(predict(release, host)) : Optional.empty(),
                        boot(release, host).map(CriReport::of),
                        release.number());
            }
        }
    }

    static Stream<Path> samples() throws IOException {
        try (Stream<Path> files = Files.list(Project.sample("containerd"))) {
            return files.sorted().toList().stream();
        }
    }

    @Tag("slow")
    @ParameterizedTest
    @MethodSource("samples")
    void otherPeoplesConfigsAreEditedRightlyOrRefusedForATrueReason(Path sample) throws Exception {
        for (Installed release : releases) {
            ContainerdHost host = ContainerdHost.in(scratch).withConfig(runnable(Files.readString(sample)));
            Stream.of(
                            "/etc/containerd/cri-base.json",
                            "/etc/containerd/base-runtime-spec.json",
                            "/etc/cri/conf.d/base-spec.json")
                    .forEach(spec -> host.files().file(spec, "{\"process\": {}, \"linux\": {}}"));
            String original = host.config();
            // The release is named only where the edit for all releases is not open to this one.
            boolean edited = honours(release, host)
                    && host.run("configure", "--set-as-default", "--enable-cri").exitCode() == 0;
            Run run =
                    host.run("configure", "--set-as-default", "--enable-cri", "--containerd-version", release.number());
            if (run.exitCode() == 0) {
                assertTrue(!edited || run.out().contains("up to date"), run.out());
                assertServesNvidiaLikeRunc(release, boot(release, host).orElseThrow());
                assertEquals(0, host.run("remove").exitCode());
                assertEquals(original, host.config());
            } else {
                assertEquals(original, host.config());
                assertTrueReason(release, host, run.err());
            }
        }
    }

    @Test
    void removeFollowsAConfigThatContainerdHasMigrated() throws Exception {
        ContainerdHost host = ContainerdHost.in(scratch).withGolden("version-2-default");
        host.run("configure", "--set-as-default");
        Installed release =
                releases.stream().filter(one -> one.is("2.")).findFirst().orElseThrow();
        host.withConfig(Exec.run(
                        release.programs().resolve("containerd"),
                        "--config",
                        host.local(ContainerdHost.CONFIG),
                        "config",
                        "migrate")
                .requireSuccess());
        assertTrue(host.config().startsWith("version = 3") && host.config().contains("nvidia"), host.config());

        Run remove = host.run("remove");

        assertEquals(List.of(0, ""), List.of(remove.exitCode(), remove.err()));
        assertFalse(host.config().contains("nvidia"), host.config());
        CriReport report = CriReport.of(boot(release, host).orElseThrow());
        assertEquals(
                List.of("runc", Set.of("runc")),
                List.of(report.defaultRuntime(), report.runtimes().keySet()));
    }

    @Test
    void aRefusedDropInWouldReallyHaveWipedTheRootsSettings() throws Exception {
        ContainerdHost host = ContainerdHost.in(scratch).withGolden("drop-in-version-2-on-2.x");
        assertEquals(
                1,
                host.run("configure", "--drop-in-config", "/etc/containerd/gpu.toml")
                        .exitCode());

        host.run(
                "configure",
                "--drop-in-config",
                "/etc/containerd/gpu.toml",
                "--set-as-default",
                "--containerd-version",
                "2.1");
        for (Installed release : releases) {
            Map<String, Node> runtimes = CriReport.runtimes(boot(release, host).orElseThrow());
            assertEquals(!release.is("1."), runtimes.containsKey("runc"), release.number());
        }
    }

    @Tag("slow")
    @Test
    void nixEvaluatesThePrintedModuleAndEveryReleaseLoadsThePrintedToml() throws Exception {
        ContainerdHost host = ContainerdHost.in(scratch);
        String toml =
                host.run("configure", "--print", "toml", "--set-as-default").out();
        Path module = Files.writeString(
                scratch.resolve("module.nix"),
                host.run("configure", "--print", "nix", "--set-as-default").out());
        String tools = "{ pkgs.nvidia-container-toolkit.tools = \"/tools\"; }";
        String settings = "(import " + module + " " + tools + ").virtualisation.containerd.settings";
        Node evaluated = Json.parse(
                Exec.run("nix-instantiate", "--store", "dummy://", "--eval", "--strict", "--json", "--expr", settings)
                        .requireSuccess());
        Node cri = evaluated
                .member("plugins")
                .orElseThrow()
                .member("io.containerd.grpc.v1.cri")
                .orElseThrow();
        assertEquals("nvidia", CriReport.text(cri, "containerd", "default_runtime_name"));
        assertEquals(
                "/tools/bin/nvidia-container-runtime.cdi",
                CriReport.text(CriReport.runtimes(cri).get("nvidia"), "options", "BinaryName"));
        for (Installed release : releases) {
            assertServesNvidiaLikeRunc(
                    release, boot(release, host.withConfig(toml)).orElseThrow());
        }
    }

    private static void assertServesNvidiaLikeRunc(Installed release, Node config) {
        CriReport report = CriReport.of(config);
        assertEquals("nvidia", report.defaultRuntime(), release.number());
        assertEquals(!release.is("1.6"), report.cdi(), release.number());
        assertEquals(
                List.of(
                        "io.containerd.runc.v2",
                        "/usr/bin/nvidia-container-runtime",
                        report.runtimes().get("runc").get(2)),
                report.runtimes().get("nvidia"));
        assertFalse(report.runtimes().get("runc").get(0).isEmpty());
        Map<String, Node> runtimes = CriReport.runtimes(config);
        assertEquals(
                CriReport.text(runtimes.get("runc"), "baseRuntimeSpec"),
                CriReport.text(runtimes.get("nvidia"), "baseRuntimeSpec"));
    }

    /** Makes the edit that was refused, in the simplest way, and sees the daemon fail or ignore it. */
    private void assertTrueReason(Installed release, ContainerdHost host, String refusal) throws Exception {
        String config = host.config().replace("[\"cri\"]", "[]");
        if (refusal.contains("either of the two")) {
            assertTrue(config.contains("[plugins.cri.")
                    && config.contains("[" + CRI + ".")
                    && !config.contains("version"));
        } else if (refusal.contains("default_runtime table")) {
            assertEquals(
                    "default", CriReport.of(boot(release, host).orElseThrow()).defaultRuntime());
        } else {
            String plugin = refusal.contains("version 1") ? "plugins.cri" : CRI_V3;
            host.withConfig(config + "\n[" + plugin + ".containerd.runtimes.nvidia]\n" + SHIM);
            assertFalse(
                    boot(release, host)
                            .filter(cri -> CriReport.runtimes(cri).containsKey("nvidia"))
                            .isPresent(),
                    refusal);
        }
    }

    /** Fills in a template, and spares the daemon a search for the default route. */
    private static String runnable(String config) {
        return config.replace("${RUNTIME}", "runc")
                .replace("${SNAPSHOTTER}", "overlayfs")
                .replaceAll("\\$\\{SNAP\\w*}", "/run/snap")
                .replace("stream_server_address = \"\"", "stream_server_address = \"127.0.0.1\"");
    }

    private static boolean honours(Installed release, ContainerdHost host) {
        try {
            Matcher declared = Pattern.compile("(?m)^version = (\\d)").matcher(host.config());
            int version = declared.find() ? Integer.parseInt(declared.group(1)) : 1;
            return release.is("1.")
                    ? version <= 2
                    : !release.number().matches("2\\.[012]\\..*") || version == 2 || version == 3;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static CriReport predict(Installed release, ContainerdHost host) throws IOException {
        return CriReport.of(
                Containerd.on(host.files()).withRelease(release.number()).show());
    }

    private Optional<Node> boot(Installed release, ContainerdHost host) throws IOException, SyntaxException {
        try (LiveContainerd daemon = new LiveContainerd(release, host, scratch)) {
            return daemon.criConfig();
        }
    }
}
