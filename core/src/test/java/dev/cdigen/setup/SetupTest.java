package dev.cdigen.setup;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.Cdi;
import dev.cdigen.change.FileChange;
import dev.cdigen.containerd.RuntimeOptions;
import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Job;
import dev.cdigen.finding.Option;
import dev.cdigen.finding.Severity;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.generate.Loader;
import dev.cdigen.internal.gpu.MonitorFile;
import dev.cdigen.internal.option.Key;
import dev.cdigen.internal.option.OptionAccess;
import dev.cdigen.internal.option.OptionValues;
import dev.cdigen.testing.Hosts;
import dev.cdigen.testing.Project;
import dev.cdigen.testing.Server;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SetupTest {
    private static final String SPEC = "/run/cdi/nvidia.json";
    private static final String RECORD = "/etc/cdigen/setup.json";
    private static final String WANTS = "/etc/systemd/system/multi-user.target.wants/";
    private static final String CONFIG = "/etc/containerd/config.toml";
    private static final SetupOptions USUAL = SetupOptions.defaults();

    @TempDir
    Path scratch;

    private Server server() throws IOException {
        return Server.in(scratch).withCdi();
    }

    private static SetupPlan setUp(Server server, SetupOptions options) throws IOException {
        return Cdi.setup(server.files()).plan(options).apply();
    }

    private static SetupPlan undo(Server server) throws IOException {
        return Cdi.setup(server.files()).planUndo().apply();
    }

    private static SetupOptions reading(DiscoverOptions discovery) {
        return USUAL.withSpec(GenerateOptions.defaults().withDiscovery(discovery));
    }

    private static List<String> codes(List<Finding> findings) {
        return findings.stream().map(Finding::code).toList();
    }

    private static List<String> problems(Server server) throws IOException {
        return Cdi.doctor(server.files()).examine().findings().stream()
                .filter(finding -> finding.severity() != Severity.NOTE)
                .map(Finding::code)
                .toList();
    }

    private static void assertUndoes(Server server, Map<String, String> before) throws IOException {
        undo(server);
        assertEquals(List.of(), Server.differences(before, server.state()));
        assertFalse(undo(server).isNeeded());
    }

    private static void assertRefused(Code code, Server server, Executable job) throws IOException {
        Map<String, String> before = server.state();
        CdiException refusal = assertThrows(CdiException.class, job);
        assertTrue(refusal.findings().stream().anyMatch(code::matches), refusal.toString());
        assertEquals(before, server.state());
    }

    @Test
    void setsUpEveryEngineRestsAndUndoes() throws IOException {
        Server server = server().withDocker("26.1.5")
                .withPodman("5.8.2")
                .withContainerd("1.7.24", "# Ours.\nversion = 2\n")
                .with("/etc/kubernetes/kubelet.conf", "")
                .with(Server.DAEMON_JSON, "{\n\t\"debug\": true\n}\n");
        Map<String, String> before = server.state();

        SetupPlan plan = Cdi.setup(server.files()).plan(USUAL);
        assertEquals(before, server.state());
        plan.apply();

        assertEquals(List.of("containerd:1.7.24", "docker:26.1.5", "podman:5.8.2"), plan.engines());
        assertEquals(List.of("containerd", "docker"), plan.servicesToRestart());
        assertTrue(server.text(SPEC).contains("/var/lib/cdigen/driver-"));
        assertTrue(server.has(WANTS + "cdigen.service") && server.has(WANTS + "cdigen.path"));
        assertEquals(List.of(), problems(server));
        Map<String, String> after = server.state();
        assertFalse(setUp(server, USUAL).isNeeded());
        assertFalse(Cdi.setup(server.files()).planRefresh(USUAL).isNeeded());
        assertEquals(after, server.state());
        assertEquals(
                List.of("containerd", "docker"),
                Cdi.setup(server.files()).planUndo().servicesToRestart());
        assertUndoes(server, before);
    }

    @ParameterizedTest
    @CsvSource({"4.3.1, 0.5.0", "5.8.2, 0.7.0"})
    void theOldestEngineDecidesTheVersionEvenIfAnotherIsNamed(String podman, String version) throws IOException {
        Server server = server().withDocker("26.1.5").withPodman(podman);

        setUp(server, USUAL.withEngines(List.of("docker")));

        assertTrue(server.text(RECORD).contains("\"cdiVersion\": [\"" + version + "\"]"), server.text(RECORD));
    }

    @Test
    void theSpecMovesToADirectoryThatANewEngineReads() throws IOException {
        Server server = server().withDocker("28.5.2");
        Map<String, String> before = server.state();
        setUp(server, USUAL);

        assertEquals(
                Optional.of("/etc/cdi/nvidia.json"),
                setUp(server, USUAL.withEngines(List.of("podman:5.5.0"))).specFile());

        assertFalse(server.has(SPEC));
        assertUndoes(server, before);
    }

    @Test
    void fallsBackToMountsWhereTheHookCannotRunUnlessTold() throws IOException {
        Server sandbox = server().withDocker("28.5.2")
                .with(
                        Server.DAEMON_JSON,
                        "{\"default-runtime\": \"safe\", \"runtimes\": {\"safe\": {\"path\": \"/bin/runsc\"}}}");
        Server noexec = server().withPodman("5.8.2")
                .with("/proc/mounts", "a /var ext4 rw,noexec 0 0\nb / ext4 rw 0 0\nc /var/lib/c ext4 rw 0 0\n");
        Server selinux = server().withPodman("5.8.2").with("/sys/fs/selinux/enforce", "1");
        for (Server server : List.of(sandbox, noexec, selinux)) {
            assertTrue(codes(setUp(server, USUAL).findings()).contains("loader-fallback"));
            assertFalse(server.text(SPEC).contains("hooks"));

            setUp(server, USUAL.withSpec(GenerateOptions.defaults().withLoader(Loader.MERGE)));
            assertTrue(server.text(SPEC).contains("hooks"));
        }
    }

    @Test
    void rivalSpecsAreSetAsideAndComeBackAsTheyWere() throws IOException {
        Server server = server().withPodman("5.8.2")
                .with("/srv/kept.yaml", Server.OTHER_SPEC)
                .with("/etc/cdi/fpga.yaml", Server.OTHER_SPEC.replace("nvidia.com/gpu", "example.com/fpga"));
        server.files()
                .file("/etc/cdi/nvidia.yaml", Server.OTHER_SPEC.getBytes(StandardCharsets.UTF_8), "rw-r-----")
                .link(Server.NVIDIAS_SPEC, "../../srv/kept.yaml");
        Map<String, String> before = server.state();

        assertEquals(
                List.of("spec-set-aside", "spec-set-aside"),
                codes(setUp(server, USUAL).findings()).stream()
                        .filter("spec-set-aside"::equals)
                        .toList());

        assertEquals(List.of(), problems(server));
        assertEquals(Server.OTHER_SPEC, server.text("/srv/kept.yaml"));
        assertTrue(server.has("/etc/cdi/fpga.yaml"));
        assertUndoes(server, before);
    }

    @Test
    void aSpecOfTheSameNameComesBackUnlessABootHasDeletedIt() throws IOException {
        Server server = server().withPodman("5.8.2").with(SPEC, Server.OTHER_SPEC);
        Map<String, String> before = server.state();
        setUp(server, USUAL);
        setUp(server, reading(DiscoverOptions.defaults().withDeviceIds(List.of("1"))));
        assertUndoes(server, before);

        setUp(server, USUAL);
        Files.delete(server.local(SPEC + ".cdigen-aside"));
        undo(server);
        assertEquals(List.of(SPEC), Server.differences(before, server.state()));
        assertFalse(server.has(SPEC));
    }

    @Test
    void optionsHoldUntilTheyAreChangedOrReset() throws IOException {
        Server server = server().withPodman("5.8.2");
        setUp(server, reading(DiscoverOptions.defaults().withDeviceIds(List.of("1"))));

        setUp(server, USUAL.withSpec(GenerateOptions.defaults().withEnv(List.of("A=b"))));
        String both = server.text(SPEC);
        assertTrue(both.contains("A=b") && !both.contains("/dev/nvidia0"), both);
        assertEquals(List.of(), problems(server));
        Files.delete(server.local(SPEC));
        Cdi.setup(server.files()).planRefresh(USUAL).apply();
        assertEquals(both, server.text(SPEC));

        setUp(server, reading(DiscoverOptions.defaults().withDeviceIds(List.of())));
        assertTrue(server.text(SPEC).contains("A=b") && server.text(SPEC).contains("/dev/nvidia0"));
        setUp(server, USUAL.withReset(true));
        assertFalse(server.text(SPEC).contains("A=b"));
    }

    @Test
    void doctorFailsForALostGpuUntilTheOperatorAcceptsIt() throws IOException {
        Server server = server().withPodman("5.8.2");
        setUp(server, USUAL);
        server.files().remove("/proc/driver/nvidia/gpus/0000:5e:00.0").remove("/dev/nvidia1");

        SetupPlan boot = Cdi.setup(server.files()).planRefresh(USUAL).apply();
        assertTrue(codes(boot.findings()).contains("gpu-missing"));
        assertEquals(List.of("gpu-missing"), problems(server));
        setUp(server, USUAL.withReset(true));
        assertEquals(List.of("gpu-missing"), problems(server));

        setUp(server, USUAL.withExpectedGpus(1));
        assertEquals(List.of(), problems(server));

        server.files().remove("/proc/driver/nvidia/gpus");
        String lastGone = Cdi.doctor(server.files()).examine().findings().toString();
        assertTrue(lastGone.contains("set up with 1 GPU, and now has 0"), lastGone);
    }

    @Test
    void doctorsRefreshWaitsForTheRebootAfterADriverUpdate() throws IOException {
        Server server = server().withPodman("5.8.2");
        server.files().node("/dev/nvidia-fs0").node("/dev/nvidia-fs1");
        setUp(server, USUAL);
        server.files()
                .remove("/dev/nvidia-fs1")
                .file("/proc/driver/nvidia/version", "NVRM version: Kernel Module  470.1.2  Release\n");

        assertEquals(
                List.of("once the driver is ready, write the spec again: " + Job.REFRESH),
                Cdi.doctor(server.files()).examine().findings().stream()
                        .filter(Code.SPEC_STALE::matches)
                        .map(Finding::fix)
                        .distinct()
                        .toList());
    }

    @Test
    void doctorsCureForAStaleFurtherSpecIsARefreshToo() throws IOException {
        Server server = server().withPodman("5.8.2");
        server.files().node("/dev/nvidia-fs0").node("/dev/nvidia-fs1");
        setUp(server, USUAL);
        server.files().remove("/dev/nvidia-fs1");

        assertEquals(
                List.of("write the spec again: " + Job.REFRESH),
                Cdi.doctor(server.files()).examine().findings().stream()
                        .filter(Code.SPEC_STALE::matches)
                        .map(Finding::fix)
                        .toList());
        Cdi.setup(server.files()).planRefresh(USUAL).apply();
        assertEquals(List.of(), problems(server));
    }

    @Test
    void aMisspeltSettingInTheRecordIsNotPassedOver() throws IOException {
        Server server = server().withPodman("5.8.2");
        setUp(server, USUAL);
        server.with(RECORD, server.text(RECORD).replace("skippedEngines", "skipEngines"));

        assertRefused(Code.SETUP_RECORD_INVALID, server, () -> setUp(server, USUAL));
    }

    @Test
    void doctorsCureForAStaleSpecIsARefresh() throws IOException {
        Server server = server().withPodman("5.8.2");
        server.files().node("/run/nvidia-persistenced/socket");
        setUp(server, USUAL);
        server.files().remove("/dev/nvidia-uvm-tools").remove("/run/nvidia-persistenced");

        List<Finding> stale = Cdi.doctor(server.files()).examine().findings();
        assertTrue(
                stale.stream().anyMatch(finding -> finding.fix().endsWith(Job.REFRESH.toString())), stale.toString());

        Cdi.setup(server.files()).planRefresh(USUAL).apply();
        assertEquals(List.of(), problems(server));
    }

    @Test
    void otherDevicesGetTheirSpecsForAsLongAsTheyAreThere() throws IOException {
        Server server = server().withPodman("5.8.2");
        server.files().node("/dev/gdrdrv");
        Map<String, String> before = server.state();

        setUp(server, USUAL);
        assertTrue(Cdi.registry(server.files())
                .deviceNames()
                .containsAll(List.of("nvidia.com/gdrcopy=all", "management.nvidia.com/gpu=all")));
        assertUndoes(server, before);

        setUp(server, USUAL);
        server.files().remove("/dev/gdrdrv");
        setUp(server, reading(DiscoverOptions.defaults().withDeviceIds(List.of("0"))));
        assertEquals(
                List.of("nvidia.com/gpu=0", "nvidia.com/gpu=" + Hosts.uuid(0), "nvidia.com/gpu=all"),
                Cdi.registry(server.files()).deviceNames());
    }

    @Test
    void undoLeavesTheEditsThatWereThereBefore() throws IOException {
        Server server = server().withContainerd("1.7.24", "version = 2\n");
        Cdi.containerd(server.files())
                .configure(RuntimeOptions.defaults().withPlainRunc(true).withSetAsDefault(true))
                .apply();
        Map<String, String> before = server.state();

        setUp(server, USUAL);

        assertTrue(server.text(CONFIG).contains("nvidia-container-runtime"));
        assertEquals(List.of("containerd"), Cdi.setup(server.files()).planUndo().servicesToRestart());
        assertUndoes(server, before);
    }

    /** {@code after} is what a take-over by release 0.2.0 made of {@code before}. It must never be regenerated. */
    @Test
    void whatAnEarlierReleaseSetUpIsRefreshedAndUndoneToTheByte() throws IOException {
        Server server = server().withDocker("29.2.0").withContainerd("1.7.24", "");
        server.files()
                .script("/usr/bin/nvidia-container-runtime", "#!/bin/sh\n")
                .directory("/run/cdi");
        Map<String, String> before = withSample(server, "before").state();
        withSample(server, "after");
        for (String unit : List.of("cdigen.service", "cdigen.path")) {
            server.files().link(WANTS + unit, "/etc/systemd/system/" + unit);
        }

        Cdi.setup(server.files()).planRefresh(USUAL).apply();

        assertTrue(server.text(SPEC).contains("/var/lib/cdigen/driver-"));
        assertEquals(
                List.of("docker", "containerd"),
                Cdi.setup(server.files()).planUndo().servicesToRestart());
        assertUndoes(server, before);
    }

    private static Server withSample(Server server, String name) throws IOException {
        Path top = Project.ROOT.resolve("core/src/test/resources/setup-0.2.0/" + name);
        try (Stream<Path> tree = Files.walk(top)) {
            for (Path file : tree.filter(Files::isRegularFile).toList()) {
                server.with("/" + top.relativize(file), Files.readString(file));
            }
        }
        return server;
    }

    @Test
    void undoKeepsWhatOthersHaveAddedSince() throws IOException {
        Server server = server().withDocker("26.1.5").with(Server.DAEMON_JSON, "{\"debug\": true}\n");
        setUp(server, USUAL);
        server.with(Server.DAEMON_JSON, server.text(Server.DAEMON_JSON).replace("debug", "ipv6"))
                .with("/etc/udev/rules.d/90-cdigen.rules", "# Mine.\n");

        assertEquals(List.of("edit-not-undone"), codes(undo(server).findings()));

        assertEquals("{\"ipv6\": true}\n", server.text(Server.DAEMON_JSON));
        assertEquals("# Mine.\n", server.text("/etc/udev/rules.d/90-cdigen.rules"));
    }

    @Test
    void labelsGoWithTheDevicePlugin() throws IOException {
        Server node = server().withContainerd("1.7.24", "version = 2\n");
        setUp(node, USUAL.withKubernetes(true));
        node.files()
                .file(MonitorFile.LABELS.toString(), "")
                .file(MonitorFile.LAYOUT.path().toString(), "");
        assertTrue(node.has("/etc/systemd/system/cdigen-gpu-monitor.service"));
        assertFalse(setUp(node, USUAL).isNeeded());

        setUp(node, USUAL.withKubernetes(false));
        assertFalse(node.has(MonitorFile.LABELS.toString()) || node.has(MonitorFile.DIRECTORY.toString()));
    }

    @Test
    void kubernetesAddsThePluginAndAHandlerButKeepsOneThatIsInUse() throws IOException {
        Server bare = server().withContainerd("1.7.24", "version = 2\n");
        setUp(bare, USUAL.withKubernetes(true));
        assertTrue(bare.has(WANTS + "cdigen-device-plugin.service"));
        assertTrue(bare.text(CONFIG).contains("runtimes.nvidia"));
        assertFalse(setUp(bare, USUAL).isNeeded());
        setUp(bare, USUAL.withKubernetes(false));
        assertFalse(bare.has(WANTS + "cdigen-device-plugin.service"));

        Server toolkit = server().withContainerd("1.7.24", "version = 2\n").withToolkit();
        Cdi.containerd(toolkit.files()).configure(RuntimeOptions.defaults()).apply();
        String config = toolkit.text(CONFIG);
        setUp(toolkit, USUAL.withKubernetes(true));
        assertEquals(config, toolkit.text(CONFIG));
    }

    @Test
    void aContainerdWithoutCriIsRefusedWithFixesThatSetupCanFollow() throws IOException {
        Server server = server().withContainerd("1.7.24", "disabled_plugins = [\"cri\"]\n");

        CdiException refusal = assertThrows(CdiException.class, () -> setUp(server, USUAL));

        assertEquals(
                List.of(Option.SKIPPED_ENGINES, Option.ENABLE_CRI, Option.CDI_ONLY),
                refusal.findings().get(0).options());
        assertEquals(
                List.of(),
                setUp(server, USUAL.withSkippedEngines(List.of("containerd"))).servicesToRestart());
    }

    @Test
    void aSkippedEngineIsLeftAlone() throws IOException {
        Server server = server().withDocker("26.1.5");

        assertEquals(
                List.of(),
                setUp(server, USUAL.withSkippedEngines(List.of("docker"))).servicesToRestart());

        setUp(server, USUAL);
        assertFalse(server.has(Server.DAEMON_JSON));
    }

    @Test
    void anUnpackedArchiveGoesOnThePath() throws IOException {
        Server server = Server.in(scratch).withArchive("/opt/cdigen-1").withPodman("5.8.2");
        Map<String, String> before = server.state();

        setUp(
                server,
                OptionAccess.with(USUAL, OptionValues.NONE.with(Key.LAUNCHER, server.local("/opt/cdigen-1/bin/cdi"))));

        assertEquals("-> /opt/cdigen-1/bin/cdi", server.state().get("/usr/local/bin/cdi"));
        assertUndoes(server, before);
    }

    @Test
    void withNoUnitThatCanBeTrustedTheSpecGoesWhereItOutlivesABoot() throws IOException {
        Server open = server();
        Files.setPosixFilePermissions(open.local("/opt"), PosixFilePermissions.fromString("rwxrwxrwx"));
        Server masked = server();
        masked.files().link("/etc/systemd/system/cdigen.service", "/dev/null");
        Server noSystemd = server();
        noSystemd.files().remove("/etc/systemd");

        for (Server server : List.of(open, masked, noSystemd, Server.in(scratch))) {
            Map<String, String> before =
                    server.withPodman("5.8.2").withToolkit().state();
            assertRefused(Code.NOT_SET_UP_FOR_BOOT, server, () -> setUp(server, USUAL.withKubernetes(true)));

            SetupPlan done = setUp(server, USUAL);

            assertTrue(codes(done.findings()).contains("not-set-up-for-boot"));
            assertEquals(Optional.of("/etc/cdi/nvidia.json"), done.specFile());
            assertFalse(server.has(WANTS) || server.has(Server.NVIDIAS_SPEC));
            assertUndoes(server, before);
        }
    }

    @Test
    void aRefusalTouchesNothing() throws IOException {
        Server broken = server().withDocker("26.1.5").withToolkit().with(Server.DAEMON_JSON, "{\"debug\": true,}");
        assertRefused(Code.ENGINE_CONFIG_INVALID, broken, () -> setUp(broken, USUAL));

        Server server = server().withToolkit();
        assertRefused(Code.UNSUPPORTED, server, () -> setUp(server, USUAL.withEngines(List.of("podman:3.4.4"))));
        assertRefused(
                Code.OPTION_INVALID,
                server,
                () -> setUp(server, reading(DiscoverOptions.defaults().withDriverRoot("driver"))));
        assertRefused(
                Code.SPEC_CONFLICT, server, () -> Cdi.setup(server.files()).planRefresh(USUAL));
        server.files().remove("/dev/nvidiactl");
        assertRefused(Code.DRIVER_NOT_READY, server, () -> setUp(server, USUAL));
        server.with("/etc/NIXOS", "");
        assertRefused(Code.UNSUPPORTED, server, () -> setUp(server, USUAL));
    }

    @Test
    void aDamagedRecordNeverFallsBackToEveryGpu() throws IOException {
        Server server = server().withPodman("5.8.2");
        Map<String, String> before = server.state();
        setUp(server, reading(DiscoverOptions.defaults().withDeviceIds(List.of("1"))));
        server.with(RECORD, server.text(RECORD).replace("deviceIds", "deviceID"));

        assertRefused(
                Code.SETUP_RECORD_INVALID,
                server,
                () -> Cdi.setup(server.files()).planRefresh(USUAL));
        assertRefused(Code.SETUP_RECORD_INVALID, server, () -> setUp(server, USUAL));
        assertEquals(List.of("setup-record-invalid"), problems(server));

        setUp(server, USUAL.withReset(true));
        assertUndoes(server, before);
    }

    @Test
    void resettingADamagedRecordForgetsOnlyTheOptions() throws IOException {
        Server server = server().withDocker("26.1.5").withContainerd("1.7.24", "version = 2\n");
        server.files().remove("/proc/driver/nvidia/gpus/0000:5e:00.0").remove("/dev/nvidia1");
        Map<String, String> before = server.state();
        setUp(server, USUAL.withKubernetes(true).withExpectedGpus(2));
        server.with(RECORD, "{");

        setUp(server, USUAL.withReset(true));

        assertFalse(server.has(WANTS + "cdigen-device-plugin.service"));
        assertTrue(problems(server).contains("gpu-missing"));
        assertUndoes(server, before);
    }

    @Test
    void aLaterReleasesRecordCanBeResetToo() throws IOException {
        Server server = server().withPodman("5.8.2");
        setUp(server, USUAL);
        String undoRecord = RECORD + ".cdigen-undo";
        server.with(RECORD, server.text(RECORD).replace("\"version\": 1", "\"version\": 2"))
                .with(undoRecord, server.text(undoRecord).replace("version\\\": 1", "version\\\": 2"));
        assertTrue(server.text(undoRecord).contains("version\\\": 2"));
        assertEquals(List.of("setup-record-invalid"), problems(server));

        setUp(server, USUAL.withReset(true));

        assertEquals(List.of(), problems(server));
    }

    @Test
    void theDiffOfAFirstRunFitsAFewScreens() throws IOException {
        Server server = server().withDocker("26.1.5").withToolkit();

        String diff = Cdi.setup(server.files()).plan(USUAL).changes().stream()
                .map(FileChange::diff)
                .collect(Collectors.joining());

        assertTrue(diff.contains("+features.cdi = true") && diff.lines().count() < 300, diff);
    }
}
