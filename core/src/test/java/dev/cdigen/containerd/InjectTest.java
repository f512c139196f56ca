package dev.cdigen.containerd;

import static dev.cdigen.containerd.ConfigFixture.AS_DEFAULT;
import static dev.cdigen.containerd.ConfigFixture.CONFIG;
import static dev.cdigen.containerd.ConfigFixture.DROP_IN;
import static dev.cdigen.containerd.ConfigFixture.NODE;
import static dev.cdigen.containerd.ConfigFixture.refusal;
import static dev.cdigen.containerd.ConfigFixture.summary;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.change.FileChange;
import dev.cdigen.engine.EngineSettings;
import dev.cdigen.internal.text.Json;
import dev.cdigen.internal.text.JsonObject;
import dev.cdigen.internal.text.SyntaxException;
import dev.cdigen.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runtimes that need nothing of NVIDIA's: with a base spec that carries a device, or plain runc. */
class InjectTest {
    private static final String BASE = "/etc/containerd/cdigen-nvidia.json";
    private static final String SPEC = "/etc/cdi/nvidia.json";
    private static final String PARENT = "/etc/containerd/cri-base.json";
    private static final List<String> DEVICE = List.of("nvidia.com/gpu=all");
    private static final RuntimeOptions INJECT = AS_DEFAULT.withInjectedDevices(DEVICE);
    private static final RuntimeOptions PLAIN = RuntimeOptions.defaults().withPlainRunc(true);
    private static final String KIND = NODE.replace("'SHIM'\n", "'SHIM'\nbase_runtime_spec = '" + PARENT + "'\n");

    private static ConfigFixture node(String config) {
        return withMajor(ConfigFixture.of(config), 195).file(PARENT, """
                        {"ociVersion": "1.0.2", "process": {"env": ["TOKEN=s3cret"]}, "hooks": {"createContainer": [{"path": "/kind/hook"}]}}
                        """);
    }

    private static ConfigFixture withMajor(ConfigFixture node, int major) {
        return node.file(SPEC, """
                {"cdiVersion": "0.5.0", "kind": "nvidia.com/gpu", "devices": [{"name": "all", "containerEdits":
                  {"deviceNodes": [{"path": "/dev/nvidia0", "type": "c", "major": %d, "minor": 1}]}}]}
                """.formatted(major));
    }

    private static List<String> diagnosis(ConfigFixture node) throws IOException {
        return summary(node.check(""));
    }

    private static List<String> names(ConfigPlan plan) {
        return plan.changes().stream().map(FileChange::name).toList();
    }

    private static EngineSettings.OciRuntime handler(ConfigFixture node, String name) throws IOException {
        return node.containerd().show().runtimes().stream()
                .filter(runtime -> runtime.name().equals(name))
                .findFirst()
                .orElseThrow();
    }

    @Test
    void aPodNeedsNoGroupForANodeSinceContainerdDropsItsGroups() throws IOException {
        ConfigFixture node = node(NODE).file(SPEC, """
                {"cdiVersion": "0.5.0", "kind": "nvidia.com/gpu", "devices": [{"name": "all", "containerEdits":
                  {"deviceNodes": [{"path": "/dev/nvmap", "type": "c", "major": 10, "minor": 1, "gid": 44, "fileMode": %d}]}}]}
                """.formatted(0660));

        node.containerd().configure(INJECT).apply();

        assertTrue(node.text(BASE).contains("\"fileMode\": " + 0666), node.text(BASE));
    }

    @Test
    void theMergeHookOfABaseSpecNeverStopsAPod() throws IOException {
        ConfigFixture node = node(NODE).file(SPEC, """
                {"cdiVersion": "0.5.0", "kind": "nvidia.com/gpu", "devices": [{"name": "all", "containerEdits": {"hooks": [
                  {"hookName": "createContainer", "path": "/a/cdigen-hook", "args": ["cdigen-hook", "--required", "--limit-gpus"]},
                  {"hookName": "createContainer", "path": "/a/other", "args": ["other", "--required"]}]}}]}
                """);

        node.containerd().configure(INJECT).apply();

        String base = node.text(BASE).replaceAll("\\s", "");
        assertTrue(base.contains("[\"cdigen-hook\",\"--limit-gpus\"]"), base);
        assertTrue(base.contains("[\"other\",\"--required\"]"), base);
    }

    @Test
    void adviceToRefreshNamesAConfigThatTheBootUnitDoesNotKnow() throws IOException {
        Containerd usual = node(NODE).file("/opt/other.toml", NODE).containerd();

        assertEquals(
                "after a driver change, run Containerd.refresh, as the boot unit does",
                usual.configure(INJECT).findings().get(0).fix());
        assertEquals(
                "after a driver change, run Containerd.refresh with Containerd.withConfig(\"/opt/other.toml\")",
                usual.withConfig("/opt/other.toml")
                        .configure(INJECT)
                        .findings()
                        .get(0)
                        .fix());
    }

    @Test
    void theBaseSpecDeniesEveryNodeButTheDevicesOwn() throws IOException, SyntaxException {
        ConfigFixture node = node(NODE);
        ConfigPlan plan = node.containerd().withRelease("1.6").configure(INJECT).apply();

        assertEquals(List.of("NOTE runtime-injects-devices runtime nvidia"), summary(plan.findings()));
        assertEquals("runc", handler(node, "nvidia").binary().value());
        assertEquals(DEVICE, handler(node, "nvidia").injectedDevices().value());
        List<JsonObject> rules = new JsonObject(Json.parse(node.text(BASE)))
                .object("linux")
                .object("resources")
                .objects("devices");
        assertEquals(
                List.of(2, false, true, 195L),
                List.of(
                        rules.size(),
                        rules.get(0).flag("allow"),
                        rules.get(1).flag("allow"),
                        rules.get(1).number("major")));
    }

    @Test
    void theBaseSpecIsWrittenFirstAndDeletedLastEvenAfterARefresh() throws IOException {
        ConfigFixture node = node("version = 3\n");
        Map<String, String> before = node.everything();
        assertEquals(List.of(BASE, DROP_IN, CONFIG), names(node.configure(INJECT.withDropIn(DROP_IN))));
        assertEquals(List.of(), names(node.configure(INJECT.withDropIn(DROP_IN))));
        withMajor(node, 510).containerd().refresh().apply();

        ConfigPlan removal = withMajor(node, 195).containerd().remove().apply();

        assertEquals(List.of(CONFIG, DROP_IN, BASE), names(removal));
        assertEquals(before, node.everything());
    }

    @Test
    void anExistingBaseIsExtendedOnceAndStaysAsPrivateAsItWas() throws IOException {
        ConfigFixture node = node(KIND);
        node.host().file(PARENT, node.text(PARENT).getBytes(UTF_8), "rw-------");

        String diff = node.configure(INJECT).changes().get(0).diff();

        assertTrue(diff.contains("+node /dev/nvidia0 195:1\n") && !diff.contains("s3cret"), diff);
        assertTrue(node.text(BASE).contains("/kind/hook"));
        assertEquals("rw-------", node.mode(BASE));
        assertEquals(List.of(), names(node.configure(INJECT)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"gpu", "nvidia"})
    void plainRuncGetsNoDeviceFromAnEarlierInjection(String name) throws IOException {
        ConfigFixture node = node(KIND);
        node.configure(INJECT);
        node.configure(PLAIN.withRuntimeName(name));
        assertEquals(List.of(), handler(node, name).injectedDevices().value());
        assertEquals(3, node.text(CONFIG).split(PARENT, -1).length);
    }

    @Test
    void aLaterRunThatOnlySetsTheDefaultKeepsTheRuntimeAsItIs() throws IOException {
        ConfigFixture node = node(NODE);
        node.configure(INJECT.withSetAsDefault(false));
        node.configure(AS_DEFAULT);
        assertEquals("runc", handler(node, "nvidia").binary().value());
        assertEquals(DEVICE, handler(node, "nvidia").injectedDevices().value());
    }

    @Test
    void anUnknownDeviceOrAnUnusableParentWritesNothing() throws IOException {
        ConfigFixture node = node(KIND);
        assertEquals(
                List.of("ERROR device-unresolved nvidia.com/gpu=7"),
                refusal(() -> node.configure(AS_DEFAULT.withInjectedDevices(List.of("nvidia.com/gpu=7")))));
        node.file(PARENT, "[]");
        Map<String, String> before = node.everything();
        assertEquals(List.of("ERROR containerd-config-invalid cri-base.json:1"), refusal(() -> node.configure(INJECT)));
        assertEquals(before, node.everything());
    }

    @ParameterizedTest
    @ValueSource(strings = {"numbers", "parent", "damaged", "deleted"})
    void aStaleBaseSpecIsFoundAndRefreshed(String cause) throws IOException {
        ConfigFixture node = node(KIND);
        node.configure(INJECT);
        assertEquals(List.of(), diagnosis(node));
        String record = node.text(CONFIG + ".cdigen-undo");
        switch (cause) {
            case "numbers" -> withMajor(node, 510);
            case "parent" -> node.edit(PARENT, text -> text.replace("/kind/", "/new/"));
            case "damaged" -> node.file(BASE, "{");
            default -> node.host().remove(BASE);
        }
        assertTrue(diagnosis(node).contains("ERROR base-spec-stale cdigen-nvidia.json"));

        assertTrue(node.containerd().refresh().apply().restartRequired());

        assertEquals(List.of(), diagnosis(node));
        assertEquals(record, node.text(CONFIG + ".cdigen-undo"));
    }

    @Test
    void withoutItsDeviceTheBaseSpecStaysValidUntilTheDeviceIsBack() throws IOException {
        ConfigFixture node = node(NODE);
        node.configure(INJECT);
        String whole = node.text(BASE);
        node.host().remove(SPEC);

        ConfigPlan plan = node.containerd().refresh().apply();

        assertEquals(List.of("WARNING base-spec-stale cdigen-nvidia.json"), summary(plan.findings()));
        assertFalse(node.text(BASE).contains("/dev/nvidia0"));
        assertEquals(List.of("ERROR base-spec-stale cdigen-nvidia.json"), diagnosis(node));
        withMajor(node, 195).containerd().refresh().apply();
        assertEquals(whole, node.text(BASE));
    }

    @Test
    void aBaseSpecThatSomeoneElsesRuntimeNamesOutlivesRemove() throws IOException {
        ConfigFixture node = node(NODE);
        node.configure(INJECT);
        node.edit(CONFIG, text -> text + "[CRI.containerd.runtimes.mine]\nbase_runtime_spec = '" + BASE + "'\n");
        assertEquals(List.of("ERROR undo-edit-kept cdigen-nvidia.json"), node.remove());
        assertTrue(node.text(BASE).contains("/dev/nvidia0"));
    }

    /** The sample is the first stored form. It must never be regenerated. */
    @Test
    void aBaseSpecOfVersionOneStillSaysWhatItIsMadeFrom() throws IOException {
        ConfigFixture node = node(KIND.replace(PARENT, BASE));
        node.file(BASE, Files.readString(Project.ROOT.resolve("core/src/test/resources/base-spec-v1.json")));
        node.containerd().refresh().apply();
        assertTrue(node.text(BASE).contains("/kind/hook") && node.text(BASE).contains("/dev/nvidia0"));
    }

    @Test
    void plainRuncKeepsTheNameAndIsUndoneOnlyWhileTheOldDefaultCanRun() throws IOException {
        String config = NODE + """
                BinaryName = '/usr/bin/crun'
                [CRI.containerd]
                default_runtime_name = 'gpu'
                [CRI.containerd.runtimes.gpu]
                runtime_type = 'SHIM'
                options.BinaryName = '/usr/bin/nvidia-container-runtime'
                options.SystemdCgroup = true
                """;
        ConfigFixture node = ConfigFixture.of(config);
        node.host().script("/usr/bin/crun", "");

        ConfigPlan plan =
                node.containerd().configure(PLAIN.withRuntimeName("gpu")).apply();

        assertEquals(List.of("WARNING runtime-taken-over config.toml:14"), summary(plan.findings()));
        assertEquals("/usr/bin/crun", handler(node, "gpu").binary().value());
        assertTrue(node.containerd().remove().restartRequired());
        node.host().remove("/usr/bin/nvidia-container-runtime");
        assertEquals(List.of("ERROR runtime-file-missing config.toml:14"), refusal(node::remove));
    }

    @Test
    void plainRuncIsPrintedWithNothingOfNvidias() throws IOException {
        for (Snippet.Format format : Snippet.Format.values()) {
            String text = new ConfigFixture().containerd().print(PLAIN, format).text();
            assertTrue(text.contains("BinaryName = \"runc\""), text);
        }
    }
}
