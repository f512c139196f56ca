package dev.cdigen.cli.vm;

import static dev.cdigen.cli.vm.Cluster.NO_CLASS;
import static dev.cdigen.cli.vm.Container.DEVICE_PLUGIN;
import static dev.cdigen.cli.vm.Container.EXPORTER;
import static dev.cdigen.cli.vm.Container.NO_REQUEST;
import static dev.cdigen.cli.vm.Container.ONE_GPU;
import static dev.cdigen.cli.vm.Container.ONE_GPU_NAMING_ALL;
import static dev.cdigen.cli.vm.Container.TWO_GPUS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.kubernetes.RuntimeClass;
import dev.cdigen.testing.Exec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/**
 * Pods under a real kubelet, API server, scheduler, containerd and systemd, on a node with an imitation driver. It starts
 * with stand-ins for NVIDIA's runtime and device plugin, and cdigen takes over. A boot is slow, so the tests are the
 * steps of one node's life, and each needs those before.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@Tag("slow")
class KubeletIT {
    private static final String PLUGIN = "cdigen-device-plugin";
    private static final String NVIDIA = "nvidia";
    private static final String EVERYTHING = "everything";
    private static final String BASE_SPEC = "/etc/containerd/cdigen-" + EVERYTHING + ".json";
    private static final String FIRST = "580.10";
    private static final String UPGRADED = "580.20";
    private static final String NIXOS = "590.10";
    private static final String JETSON = "540.4.0";
    private static final String NOTHING = "gpu0=denied gpu1=denied driver=none";

    /** A pod with one GPU that is left running through restarts and an upgrade. */
    private static final String VETERAN = "veteran";

    @AutoClose
    private VirtualMachine machine;

    private Cluster cluster;

    @BeforeAll
    void boot(@TempDir Path work) throws IOException {
        machine = VirtualMachine.bootInSlowMotion(disk(work));
        cluster = new Cluster(machine);
        cluster.start("trixie");
        sh("load-driver " + FIRST + "; add-mig-gpu");
        cluster.awaitNode();
        sh("systemctl start " + NvidiaStandIns.PLUGIN);
        cluster.createRuntimeClass(RuntimeClass.forHandler(NVIDIA).toYaml());
        cluster.createRuntimeClass(RuntimeClass.forHandler(EVERYTHING).toYaml());
        cluster.awaitGpus(2);
    }

    @Test
    @Order(1)
    void takeOverIsRefusedWhileAPodHasGpusThatWereNotAllocated() throws IOException {
        cluster.createPod("honest", NVIDIA, ONE_GPU);
        cluster.createPod("greedy", NVIDIA, NO_REQUEST);
        assertEquals(bothGpus("none"), cluster.seenBy("greedy", NO_REQUEST));
        assertContains(oneGpu("none"), cluster.seenBy("honest", ONE_GPU));

        Exec refused = machine.run("cdi setup --kubernetes --take-over");
        cluster.delete("greedy");

        assertEquals(1, refused.exitCode(), refused.toString());
        assertMentions(refused.err(), "[pod-gpu-denied]", "start: default/greedy", "resources.limits", "--trust-pods");
        assertMentions(sh("head -2 " + NvidiaStandIns.RUNTIME), "Stands in for NVIDIA's runtime");
    }

    @Test
    @Order(2)
    void podThatNvidiasRuntimeStartedCanBeEnteredAndDeletedAfterATakeOver() throws IOException {
        cluster.awaitGone("greedy");

        sh("cdi setup --kubernetes --take-over");
        sh("rm " + NvidiaStandIns.RUNTIME + ".cdigen-aside");

        assertEquals(cluster.seenBy("honest", ONE_GPU), cluster.seenOnEntering("honest", ONE_GPU));
        cluster.delete("honest");
        cluster.awaitGone("honest");
    }

    @Test
    @Order(3)
    void ruleForPodsHoldsWithNvidiasPluginAndNoRestartOfContainerd() throws IOException {
        assertRuleForPods("by-variable");

        String findings = machine.run("cdi doctor").err();
        cluster.delete("by-variable");
        assertMentions(findings, "[pod-gpu-denied]", "allocated none: default/by-variable");
    }

    @Test
    @Order(4)
    void ourPluginOffersNothingUntilSetupHasRestartedContainerdWithCdiOn() throws IOException {
        sh("systemctl stop " + NvidiaStandIns.PLUGIN);
        machine.await("journalctl -u " + PLUGIN + " | grep 'containerd 1.7.*containerd-cdi-off'");
        sh("cdi runtime configure --nvidia-runtime-name " + EVERYTHING + " --inject nvidia.com/gpu=all");
        cluster.awaitGpus(0);

        String setUp = sh("cdi setup --restart");

        cluster.awaitGpus(2);
        assertMentions(setUp, "restarted containerd", "passed: ctr run");
    }

    @Test
    @Order(5)
    void ruleForPodsHoldsWithOurPluginAndAFurtherPodWaits() throws IOException {
        assertRuleForPods("by-cdi");

        cluster.createPod(VETERAN, NO_CLASS, ONE_GPU, NO_REQUEST);
        cluster.awaitStatus(VETERAN, "Insufficient nvidia.com/gpu");
        cluster.delete("by-cdi");
        assertContains(oneGpu(FIRST), cluster.seenBy(VETERAN, ONE_GPU));
        assertEquals(NOTHING, cluster.seenBy(VETERAN, NO_REQUEST));
    }

    @Test
    @Order(6)
    void classWithABaseSpecGivesEveryGpu() throws IOException {
        assertEquals("merge", loader());
        assertBaseSpecGivesEveryGpu(FIRST);
    }

    @Test
    @Order(7)
    void apiServerTakesEveryLabelOfTheMonitorsFile() throws IOException {
        String file = sh("grep ^nvidia /etc/kubernetes/node-feature-discovery/features.d/cdigen");

        sh("cdi kubernetes labels | KUBECONFIG=/etc/kubernetes/kubeconfig sh");

        assertMentions(file, "nvidia.com/gpu.product=NVIDIA-RTX-A4000\n", "nvidia.com/mig-1g.10gb.count=1\n");
        assertMentions(
                sh("api api/v1/nodes/node"),
                file.lines()
                        .map(label -> '"' + label.replace("=", "\": \"") + '"')
                        .toArray(String[]::new));
    }

    @Test
    @Order(8)
    void restartOfTheKubeletLeavesARunningPodItsGpuAndANewPodGetsTheOther() throws IOException {
        cluster.restartAndAwaitOffer("kubelet");
        cluster.createPod("newcomer", NO_CLASS, ONE_GPU);

        assertEquals(theOtherGpu(cluster.stillSeenBy(VETERAN, ONE_GPU), FIRST), cluster.seenBy("newcomer", ONE_GPU));
        cluster.delete("newcomer");
    }

    @Test
    @Order(9)
    void everyRouteGivesAnUpgradedDriverOnContainerd2WhileARunningPodKeepsItsOwn() throws IOException {
        String before = cluster.seenBy(VETERAN, ONE_GPU);

        cluster.chooseContainerd("forky");
        startAsAtBoot(UPGRADED, "mounts");
        cluster.createPod("upgraded", NVIDIA, ONE_GPU, EXPORTER, NO_REQUEST);

        assertBaseSpecGivesEveryGpu(UPGRADED);
        assertEquals(theOtherGpu(before, UPGRADED), cluster.seenBy("upgraded", ONE_GPU));
        assertEquals(bothGpus(UPGRADED), cluster.seenBy("upgraded", EXPORTER));
        assertEquals(NOTHING, cluster.seenBy("upgraded", NO_REQUEST));
        assertEquals(before, cluster.stillSeenBy(VETERAN, ONE_GPU));
        machine.await("api api/v1/nodes/node | grep -F containerd://2.");
    }

    /** Both GPUs are free when the pod asks. */
    @Test
    @Order(10)
    void newPodAvoidsAGpuWithAnXidInTheKernelsLog() throws IOException {
        sh("log-as-driver 'Xid (PCI:0000:30:00): 48, pid=1, name=train, An uncorrectable double bit error'");
        cluster.deleteAll();
        cluster.awaitGpus(1);
        cluster.createPod("careful", NO_CLASS, ONE_GPU);

        assertEquals("gpu0=denied gpu1=open driver=" + UPGRADED, cluster.seenBy("careful", ONE_GPU));
        assertTrue(sh("api api/v1/nodes/node").contains("\"nvidia.com/gpu\": \"2\""), "it still counts as capacity");
        cluster.delete("careful");
    }

    @Test
    @Order(11)
    void doctorFindsTheXidAnOfferWithoutASpecAndABaseSpecOfTheLastDriver() throws IOException {
        sh("mkdir empty; sed -i s/%s/%s/g %s".formatted(UPGRADED, FIRST, BASE_SPEC));

        assertMentions(
                machine.run("cdi doctor --spec-dir empty").err(),
                "Xid 48",
                "[gpu-unhealthy]",
                "offers GPU-00000001",
                "[resource-without-spec]",
                "[base-spec-stale]");
    }

    @Test
    @Order(12)
    void pluginIsStillSmall() throws IOException {
        String kilobytes = sh("sed -n 's/^VmRSS://p' /proc/$(systemctl show -P MainPID " + PLUGIN + ")/status");

        assertTrue(Integer.parseInt(kilobytes.replace("kB", "").strip()) * 1024 <= 96_000_000, kilobytes);
    }

    /** Loading the driver again also ends the Xid. */
    @Test
    @Order(13)
    void bothClassesRunOnTheNixosLayoutAndALostBaseSpecIsRebuiltInTime() throws IOException {
        cluster.awaitGone("careful");
        sh("rm " + BASE_SPEC + "; log-as-driver 'loading NVIDIA UNIX Open Kernel Module'");
        startAsAtBoot(NIXOS + " nixos", "merge");
        cluster.awaitGpus(2);
        cluster.createPod("chart", NVIDIA, TWO_GPUS);

        assertBaseSpecGivesEveryGpu(NIXOS);
        assertEquals(bothGpus(NIXOS), cluster.seenBy("chart", TWO_GPUS));
    }

    @Test
    @Order(14)
    void bareNodeIsSetUpFromAJetsonsBundleAndSharesItsGpu() throws IOException {
        cluster.deleteAll();
        sh("""
                systemctl disable --now cdigen.path %s
                load-driver none
                rm -r /opt/cdigen /usr/local/bin/cdi /run/cdi /run/cdigen-gpu-monitor /var/lib/cdigen
                rm -r /etc/cdigen /etc/systemd/system/cdigen* /etc/containerd/*
                rm -rf /etc/cdi /usr/bin/nvidia-* /usr/local/*bin/nvidia-* /usr/local/*bin/runc
                cp config.toml /etc/containerd
                cp -a jetson-dev/* /dev
                echo 'CDIGEN_PLUGIN_OPTIONS=--replicas 3' >/etc/default/cdigen
                """.formatted(PLUGIN));

        sh("tar -xf - -C / <node.tar");
        sh("cdi-start");
        cluster.awaitGpus(3);
        cluster.createPod("sharing", NVIDIA, ONE_GPU, ONE_GPU_NAMING_ALL);

        assertEquals("gpu0=open gpu1=denied driver=" + JETSON, cluster.seenBy("sharing", ONE_GPU));
        assertEquals("gpu0=open gpu1=denied driver=" + JETSON, cluster.seenBy("sharing", ONE_GPU_NAMING_ALL));
    }

    /** Starts a pod with a container for each row of the table in docs/kubernetes.md. It takes both GPUs. */
    private void assertRuleForPods(String pod) throws IOException {
        cluster.createPod(pod, NVIDIA, ONE_GPU, ONE_GPU_NAMING_ALL, EXPORTER, DEVICE_PLUGIN, NO_REQUEST);

        String first = cluster.seenBy(pod, ONE_GPU);
        assertContains(oneGpu(FIRST), first);
        assertEquals(theOtherGpu(first, FIRST), cluster.seenBy(pod, ONE_GPU_NAMING_ALL));
        assertEquals(bothGpus(FIRST), cluster.seenBy(pod, EXPORTER));
        assertEquals(bothGpus(FIRST), cluster.seenBy(pod, DEVICE_PLUGIN));
        assertEquals(NOTHING, cluster.seenBy(pod, NO_REQUEST));
        assertMentions(cluster.warningTo(pod, NO_REQUEST), "the kubelet allocated none", "resources.limits");
    }

    /** Only the order that the shipped unit declares has the base spec refreshed before containerd reads it. */
    private void startAsAtBoot(String driver, String loader) throws IOException {
        sh("""
                systemctl stop containerd
                echo CDIGEN_OPTIONS=--loader=%s >/etc/default/cdigen
                load-driver %s
                systemctl start cdigen containerd
                """.formatted(loader, driver));
        assertEquals(loader, loader());
    }

    private String loader() throws IOException {
        return sh("cat /run/cdi/nvidia.json").contains("/var/lib/cdigen/") ? "merge" : "mounts";
    }

    private void assertBaseSpecGivesEveryGpu(String driver) throws IOException {
        String pod = "injected-" + driver;
        cluster.createPod(pod, EVERYTHING, NO_REQUEST);

        assertEquals(bothGpus(driver), cluster.seenBy(pod, NO_REQUEST));
        cluster.delete(pod);
    }

    private static Disk disk(Path work) throws IOException {
        Disk disk = Disk.of("node", Files.createDirectory(work.resolve("disk"))).withCdi();
        ClusterDisk.install(disk);
        disk.copy(disk.path("/etc/containerd/config.toml"), "/root/config.toml");
        NvidiaStandIns.install(disk);
        for (String version : List.of(FIRST, UPGRADED, NIXOS)) {
            Imitations.driver(disk.path("/root/drivers/" + version), version);
        }
        packJetson(Imitations.jetson(work.resolve("jetson"), JETSON), disk);
        return disk.copy(Imitations.image(work.resolve("image")), "/root/image.tar");
    }

    /** Writes the board's bundle, and beside it the device nodes that a kind node would find in its {@code /dev}. */
    private static void packJetson(Path board, Disk disk) throws IOException {
        Path cdi = disk.path("/opt/cdigen/bin/cdi");
        Path bundle = disk.path("/root/node.tar");
        Exec.run(cdi, "kubernetes", "bundle", "--plugin", "--root", board, "--output", bundle)
                .requireSuccess();
        Files.move(board.resolve("dev"), bundle.resolveSibling("jetson-dev"));
    }

    private static Set<String> oneGpu(String driver) {
        return Set.of("gpu0=open gpu1=denied driver=" + driver, "gpu0=denied gpu1=open driver=" + driver);
    }

    private static String bothGpus(String driver) {
        return "gpu0=open gpu1=open driver=" + driver;
    }

    private static String theOtherGpu(String seen, String driver) {
        return (seen.startsWith("gpu0=open") ? "gpu0=denied gpu1=open" : "gpu0=open gpu1=denied") + " driver=" + driver;
    }

    private static void assertContains(Set<String> expected, String actual) {
        assertTrue(expected.contains(actual), actual);
    }

    private static void assertMentions(String text, String... parts) {
        for (String part : parts) {
            assertTrue(text.contains(part), () -> "no " + part + " in:\n" + text);
        }
    }

    private String sh(String script) throws IOException {
        return machine.run(script).requireSuccess();
    }
}
