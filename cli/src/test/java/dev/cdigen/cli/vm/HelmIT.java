package dev.cdigen.cli.vm;

import static dev.cdigen.cli.vm.Cluster.NO_CLASS;
import static dev.cdigen.cli.vm.Container.EXPORTER;
import static dev.cdigen.cli.vm.Container.MIG;
import static dev.cdigen.cli.vm.Container.NO_REQUEST;
import static dev.cdigen.cli.vm.Container.ONE_GPU;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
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
 * The chart and its image, from {@code helm install} to {@code helm uninstall}, in a real cluster of one node that has
 * only an imitation driver. The tests are the steps of that node's life, and each needs those before.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@Tag("slow")
class HelmIT {
    private static final String DRIVER = "580.10";
    private static final String FIRST_GPU = "gpu0=open gpu1=denied driver=" + DRIVER;
    private static final String SECOND_GPU = "gpu0=denied gpu1=open driver=" + DRIVER;
    private static final String NOTHING = "gpu0=denied gpu1=denied driver=none";
    private static final String NVIDIA = "nvidia";
    private static final String PLUGIN = "cdigen-device-plugin";
    private static final String NODE = "api api/v1/nodes/node";
    private static final String SETUP_PODS =
            "api 'api/v1/namespaces/cdigen/pods?labelSelector=app.kubernetes.io/component=setup'";

    /** ChartIT has the manifests validated, which would take an emulated processor minutes. */
    private static final String INSTALL = "upgrade --install cdigen chart --create-namespace --wait"
            + " --disable-openapi-validation --set nodeSelector.pool=gpus";

    /** Lists the files wherever setup or the chart writes. */
    private static final String FILES = "cksum /etc/containerd/config.toml;"
            + " find /etc /opt /usr/bin /usr/local /var/lib/cdigen /run/cdi /run/cdigen-*/ ! -type d | sort";

    @AutoClose
    private VirtualMachine machine;

    private Cluster cluster;
    private String filesAtFirst;

    @BeforeAll
    void boot(@TempDir Path work) throws IOException {
        machine = VirtualMachine.bootInSlowMotion(disk(work));
        cluster = new Cluster(machine);
        cluster.start("trixie");
        sh("ctr -n k8s.io images import cdigen.tar");
        loadDriver();
        cluster.awaitNode();
        sh("systemctl start kube-controller-manager");
        moveNodeTo("gpus");
        filesAtFirst = sh(FILES);
    }

    @Test
    @Order(1)
    void installSetsTheNodeUpAndLabelsIt() throws IOException {
        helm(INSTALL);

        cluster.awaitGpus(2);
        awaitLabel("nvidia.com/gpu.product", "NVIDIA-RTX-A4000");
        String log = sh("cat /var/log/pods/cdigen_cdigen-setup-*/setup/0.log");
        assertTrue(log.contains("restarted containerd") && log.contains("passed: ctr run"), log);
        awaitLog("offering 2 of nvidia.com/gpu");
    }

    @Test
    @Order(2)
    void podsAskByResourceByProfileAndByLabel() throws IOException {
        cluster.createPod("whole", NO_CLASS, ONE_GPU);
        cluster.createPod("divided", NO_CLASS, MIG);
        cluster.createPod("misplaced", NO_CLASS, "nvidia.com/gpu.product: Tesla-T4", ONE_GPU);
        cluster.createPod("choosy", NVIDIA, "nvidia.com/gpu.product: NVIDIA-RTX-A4000", ONE_GPU);

        assertEquals(
                Set.of(FIRST_GPU, SECOND_GPU),
                Set.of(cluster.seenBy("whole", ONE_GPU), cluster.seenBy("choosy", ONE_GPU)));
        assertEquals("gpu0=denied gpu1=denied driver=" + DRIVER, cluster.seenBy("divided", MIG));
        assertEquals(
                "nvidia2\nnvidia-caps/nvidia-cap30\nnvidia-caps/nvidia-cap31",
                cluster.nodesOf("divided", MIG, "nvidia2 nvidia-caps/*"));
        cluster.awaitStatus("misplaced", "node affinity/selector");
    }

    @Test
    @Order(3)
    void monitoringAgentGetsEveryGpuAndCanTieEachIdToItsPod() throws IOException {
        boolean wholeHasFirst = cluster.seenBy("whole", ONE_GPU).equals(FIRST_GPU);

        cluster.createPod("agent", NO_CLASS, EXPORTER, NO_REQUEST);

        assertEquals("gpu0=open gpu1=open driver=" + DRIVER, cluster.seenBy("agent", EXPORTER));
        assertEquals(NOTHING, cluster.seenBy("agent", NO_REQUEST));
        assertEquals("nvidia2", cluster.nodesOf("agent", EXPORTER, "nvidia2"));
        assertEquals(
                Set.of(
                        (wholeHasFirst ? "whole" : "choosy") + " nvidia.com/gpu GPU-00000000",
                        (wholeHasFirst ? "choosy" : "whole") + " nvidia.com/gpu GPU-00000001",
                        "divided nvidia.com/mig-1g.10gb MIG-00000020"),
                cluster.allocationsSeenBy("agent", EXPORTER));
    }

    /** Both GPUs are free when the pods ask. */
    @Test
    @Order(4)
    void newPodsAvoidAGpuWithAnXid() throws IOException {
        sh("log-as-driver 'Xid (PCI:0000:30:00): 48, pid=1, name=train, An uncorrectable double bit error'");
        cluster.deleteAll();
        cluster.awaitGpus(1);
        awaitLog("Xid 48");

        cluster.createPod("careful", NO_CLASS, ONE_GPU);
        assertEquals(SECOND_GPU, cluster.seenBy("careful", ONE_GPU));
        cluster.createPod("waiting", NO_CLASS, ONE_GPU);
        cluster.awaitStatus("waiting", "Insufficient nvidia.com/gpu");
    }

    @Test
    @Order(5)
    void selectorsLabelThatVanishesForAMomentRestartsNothing() throws IOException {
        String before = runsOf("containerd " + PLUGIN);

        moveNodeTo("none");
        machine.await("ls /var/log/pods/cdigen_cdigen-undo-*/undo/0.log /run/cdigen-chart.*.deselected");
        moveNodeTo("gpus");

        machine.await("! api api/v1/namespaces/cdigen/pods | grep cdigen-undo-");
        machine.await("grep 'nothing to change' /var/log/pods/cdigen_cdigen-setup-*/setup/0.log");
        awaitSetupPod();
        awaitLog("Xid 48");
        assertEquals(before, runsOf("containerd " + PLUGIN));
    }

    /** One GPU is still faulty, so the other's replicas are all that is offered. */
    @Test
    @Order(6)
    void upgradeBringsAnotherBuildAndReplicasWithoutRestartingContainerd() throws IOException {
        String before = runsOf("containerd");
        sh("echo older >/opt/cdigen-chart/image-id; touch /opt/cdigen-chart/lib/of-the-older-build");

        helm(INSTALL + " --set replicas=3 --set undoDelaySeconds=0");

        cluster.awaitGpus(3);
        awaitLabel("nvidia.com/gpu.replicas", "3");
        assertEquals(SECOND_GPU, cluster.seenBy("waiting", ONE_GPU));
        assertEquals(SECOND_GPU, cluster.stillSeenBy("careful", ONE_GPU));
        assertEquals(before, runsOf("containerd"));
        sh("test ! -e /opt/cdigen-chart/lib/of-the-older-build");
    }

    @Test
    @Order(7)
    void nodeComesBackFromAPowerCutThoughItsDriverIsLaterThanTheChartsPod() throws IOException {
        cluster.deleteAll();

        machine.reboot();
        // The units' sandboxes would not see the imitation driver's files if these were mounted later.
        sh("mount -t tmpfs tmpfs /proc/driver");
        sh("systemctl start --no-block multi-user.target containerd etcd kube-apiserver");
        cluster.awaitNode();
        sh("systemctl start kube-controller-manager containerd");
        String before = runsOf("containerd");
        machine.await("grep 'has no NVIDIA GPU' /var/log/pods/cdigen_cdigen-setup-*/setup/1.log");
        loadDriver();

        cluster.awaitGpus(6);
        cluster.createPod("classy", NVIDIA, ONE_GPU);
        assertHasOneGpu(cluster.seenBy("classy", ONE_GPU));
        awaitLog("offering 6 of nvidia.com/gpu");
        assertEquals(before, runsOf("containerd"));
    }

    @Test
    @Order(8)
    void deselectedNodeStopsOfferingAndKeepsTheRuntimeForAPodThatNeedsIt() throws IOException {
        moveNodeTo("others");

        machine.await("! " + NODE + " | grep -E '\"(cdigen.dev/release|nvidia.com/gpu.product)\"'");
        cluster.awaitGpus(0);
        assertEquals(cluster.seenBy("classy", ONE_GPU), cluster.seenOnEntering("classy", ONE_GPU));
        cluster.deleteAll();
    }

    @Test
    @Order(9)
    void uninstallPutsEveryFileBackAndLeavesPodsWorking() throws IOException {
        moveNodeTo("gpus");
        cluster.createPod("survivor", NO_CLASS, ONE_GPU);
        String seen = cluster.seenBy("survivor", ONE_GPU);
        cluster.createPod("watcher", NO_CLASS, EXPORTER);
        String watched = cluster.seenBy("watcher", EXPORTER);
        assertHasOneGpu(seen);
        assertEquals("gpu0=open gpu1=open driver=" + DRIVER, watched);
        awaitSetupPod();

        helm("uninstall cdigen");

        assertEquals(filesAtFirst, sh(FILES + " | grep -v ^/var/lib/cdigen/"));
        assertFalse(sh(NODE).matches("(?s).*\"(cdigen.dev/release|nvidia.com/gpu.product)\".*"));
        assertEquals(seen, cluster.seenOnEntering("survivor", ONE_GPU));
        assertEquals(watched, cluster.seenOnEntering("watcher", EXPORTER));
        cluster.deleteAll();
        cluster.awaitGpus(0);
        cluster.createPod("plain", NO_CLASS, NO_REQUEST);
        assertEquals(NOTHING, cluster.seenBy("plain", NO_REQUEST));
        machine.await("api api/v1/namespaces/cdigen/pods | grep '\"items\": \\[\\]'");
    }

    private static Disk disk(Path work) throws IOException {
        Path image =
                Project.ROOT.resolve("cli/target/cdigen-" + System.getProperty("cdigen.version") + "-image-amd64.tar");
        assertTrue(Files.exists(image), image + " is missing; build with -Pimage");
        Disk disk = Disk.of("node", Files.createDirectory(work.resolve("disk")));
        ClusterDisk.installForCharts(disk);
        NvidiaStandIns.installDriverTools(disk);
        Imitations.driver(disk.path("/root/drivers/" + DRIVER), DRIVER);
        return disk.copy(Imitations.image(work.resolve("image")), "/root/image.tar")
                .copy(image, "/root/cdigen.tar")
                .copy(Project.ROOT.resolve("cli/packaging/helm/cdigen"), "/root/chart");
    }

    private void loadDriver() throws IOException {
        sh("load-driver " + DRIVER + "; add-mig-gpu");
    }

    private void moveNodeTo(String pool) throws IOException {
        sh("""
                curl -sS --fail-with-body --cacert /etc/kubernetes/cert -H 'Authorization: Bearer test' -X PATCH \\
                  -H 'Content-Type: application/merge-patch+json' -d '{"metadata": {"labels": {"pool": "%s"}}}' \\
                  https://localhost/api/v1/nodes/node
                """.formatted(pool));
    }

    private void helm(String arguments) throws IOException {
        sh("GOGC=400 helm --kubeconfig /etc/kubernetes/kubeconfig --namespace cdigen " + arguments
                + " || { tail -n 30 /var/log/pods/cdigen_*/*/*.log; exit 1; }");
    }

    private void awaitSetupPod() throws IOException {
        machine.await(SETUP_PODS + " | grep '\"phase\": \"Running\"'");
    }

    private void awaitLog(String text) throws IOException {
        machine.await("grep '" + text + "' /var/log/pods/cdigen_cdigen-setup-*/log/*.log");
    }

    private void awaitLabel(String key, String value) throws IOException {
        machine.await(NODE + " | grep -F '\"" + key + "\": \"" + value + "\"'");
    }

    /** Returns what changes when one of the units is restarted. */
    private String runsOf(String units) throws IOException {
        return sh("systemctl is-active " + units + "; systemctl show -P InvocationID " + units);
    }

    private static void assertHasOneGpu(String seen) {
        assertTrue(Set.of(FIRST_GPU, SECOND_GPU).contains(seen), seen);
    }

    private String sh(String script) throws IOException {
        return machine.run(script).requireSuccess();
    }
}
