package dev.cdigen.cli.vm;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.kubernetes.RuntimeClass;
import dev.cdigen.testing.Exec;
import dev.cdigen.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Pods under a real kubelet, API server, scheduler, containerd and systemd, on a node with an imitation driver and
 * nothing else of NVIDIA's. A boot is slow, so the tests are the steps of one node's life, and each needs those before.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class KubeletIT {
    private static final String PLUGIN = "cdigen-device-plugin";
    private static final String GENERATE = "cdi generate --output /run/cdi/nvidia.json --loader ";
    private static final String FIRST = "580.10";
    private static final String NIXOS = "590.10";
    private static final String JETSON = "540.4.0";
    private static final List<String> DRIVERS = List.of(FIRST, "580.20", "580.30", "580.40", "580.50", NIXOS);
    private static final String NOTHING = "gpu0=denied gpu1=denied driver=none";

    private VirtualMachine machine;
    private Cluster cluster;

    /** A pod with one GPU that is left running from each step to the next. */
    private String veteran = "first";

    @BeforeAll
    void boot(@TempDir Path work) throws IOException {
        Disk disk = Disk.of("node", Files.createDirectory(work.resolve("disk"))).withCdi();
        ClusterDisk.install(disk);
        for (String version : DRIVERS) {
            Imitations.driver(disk.path("/root/drivers/" + version), version);
        }
        packJetson(Imitations.jetson(work.resolve("jetson"), JETSON), disk.path("/root/node.tar"));
        machine = VirtualMachine.boot(disk.copy(Imitations.image(work.resolve("image")), "/root/image.tar")
                .copy(disk.path("/opt/cdigen/share/cdigen/systemd"), "/etc/systemd/system")
                .copy(disk.path("/etc/containerd/config.toml"), "/root/config.toml")
                .file("/usr/local/bin/load-driver", Files.readString(Imitations.SOURCES.resolve("load-driver"))));
        cluster = new Cluster(machine);
        cluster.start("trixie");
        sh("load-driver " + FIRST + "; " + GENERATE + "mounts; systemctl start " + PLUGIN);
        cluster.awaitNode();
    }

    @AfterAll
    void powerOff() {
        if (machine != null) {
            machine.close();
        }
    }

    @Test
    @Order(1)
    void nothingIsOfferedUntilContainerdRunsWithCdiOn() throws IOException {
        machine.await("journalctl -u " + PLUGIN + " | grep 'containerd 1.7.*containerd-cdi-off'");
        sh("cdi runtime configure --plain-runc");
        assertFalse(sh("api api/v1/nodes/node").contains("nvidia.com/gpu"));

        sh("systemctl restart containerd");
        cluster.awaitGpus(2);
    }

    @Test
    @Order(2)
    void twoPodsGetOneGpuEachAndAThirdWaits() throws IOException {
        cluster.createPod("first", 1);
        cluster.createPod("second", 1);

        assertEquals(oneGpu(FIRST), Set.of(cluster.seenBy("first"), cluster.seenBy("second")));
        cluster.createPod("third", 1);
        cluster.awaitStatus("third", "Insufficient nvidia.com/gpu");
        String freed = cluster.seenBy("second");
        cluster.delete("second");
        assertEquals(freed, cluster.seenBy("third"));
        cluster.delete("third");
    }

    @ParameterizedTest
    @Order(3)
    @ValueSource(strings = {"kubelet", PLUGIN})
    void restartLeavesARunningPodItsGpuAndANewPodGetsTheOther(String unit) throws IOException {
        String registrations = "journalctl -u kubelet | grep -c 'registration request.*nvidia.com/gpu'";
        String before = sh(registrations).strip();

        sh("systemctl restart " + unit);
        machine.await("[ $(" + registrations + ") -gt " + before + " ]");
        cluster.awaitGpus(2);
        cluster.createPod(unit, 1);

        assertEquals(oneGpu(FIRST), Set.of(cluster.seenBy(unit), cluster.seenBy(veteran)));
        cluster.delete(unit);
    }

    @ParameterizedTest
    @Order(4)
    @CsvSource({
        "trixie, 1.7, mounts, 580.20",
        "trixie, 1.7, merge, 580.30",
        "forky, 2., merge, 580.40",
        "forky, 2., mounts, 580.50"
    })
    void bothRoutesGiveAnUpgradedDriverWhileARunningPodKeepsItsOwn(
            String suite, String release, String loader, String driver) throws IOException {
        String before = cluster.seenBy(veteran);
        String id = suite + "-" + loader;

        sh("load-driver " + driver + "; " + GENERATE + loader);
        sh("cdi runtime configure --nvidia-runtime-name everything --inject nvidia.com/gpu=all");
        cluster.useContainerd(suite);
        cluster.createRuntimeClass(
                RuntimeClass.forHandler("everything").withName(id).toYaml());
        cluster.createPod("resource-" + id, 1);
        cluster.createPod("class-" + id, 0, id);
        cluster.createPod("neither-" + id, 0);

        assertEquals(theOtherGpu(before, driver), cluster.seenBy("resource-" + id));
        assertEquals("gpu0=open gpu1=open driver=" + driver, cluster.seenBy("class-" + id));
        assertEquals(NOTHING, cluster.seenBy("neither-" + id));
        assertEquals(before, cluster.seenBy(veteran));
        machine.await("api api/v1/nodes/node | grep -F containerd://" + release);
        cluster.delete(veteran, "class-" + id, "neither-" + id);
        veteran = "resource-" + id;
    }

    @Test
    @Order(5)
    void doctorReadsWhatTheKubeletOffers() throws IOException {
        String findings =
                machine.run("mkdir empty; cdi doctor --spec-dir empty").err();

        assertTrue(findings.contains("offers GPU-00000000") && findings.contains("[resource-without-spec]"), findings);
    }

    @Test
    @Order(6)
    void gpuThatLeavesTheBusIsNotHandedOut() throws IOException {
        sh("rm -r /proc/driver/nvidia/gpus/0000:31:00.0");

        cluster.awaitGpus(1);
        assertTrue(sh("api api/v1/nodes/node").contains("\"nvidia.com/gpu\": \"2\""), "it still counts as capacity");
    }

    @Test
    @Order(7)
    void pluginIsStillSmall() throws IOException {
        String kilobytes = sh("sed -n 's/^VmRSS://p' /proc/$(systemctl show -P MainPID " + PLUGIN + ")/status");

        assertTrue(Integer.parseInt(kilobytes.replace("kB", "").strip()) * 1024 <= 96_000_000, kilobytes);
    }

    @Test
    @Order(8)
    void chartThatNamesNvidiasClassRunsOnTheNixosLayout() throws IOException {
        cluster.deleteAll();
        sh("load-driver " + NIXOS + " nixos; " + GENERATE + "merge");
        cluster.awaitGpus(2);
        cluster.createRuntimeClass(RuntimeClass.forHandler("nvidia").toYaml());
        cluster.createPod("chart", 2, "nvidia");
        cluster.createPod("class-alone", 0, "nvidia");

        assertEquals("gpu0=open gpu1=open driver=" + NIXOS, cluster.seenBy("chart"));
        assertEquals(NOTHING, cluster.seenBy("class-alone"));
    }

    @Test
    @Order(9)
    void bareNodeIsSetUpFromAJetsonsBundleAndSharesItsGpu() throws IOException {
        cluster.deleteAll();
        sh("""
                systemctl stop %s
                load-driver none
                rm -r /opt/cdigen /usr/local/bin/cdi /run/cdi /var/lib/cdigen /etc/systemd/system/cdigen* /etc/containerd/*
                cp config.toml /etc/containerd
                cp -a jetson-dev/* /dev
                echo 'CDIGEN_PLUGIN_OPTIONS=--replicas 3' >/etc/default/cdigen
                """.formatted(PLUGIN));

        sh("tar -xf - -C / <node.tar");
        sh("cdi-start");
        cluster.awaitGpus(3);
        cluster.createPod("one", 1);
        cluster.createPod("another", 1, "nvidia");

        assertEquals("gpu0=open gpu1=denied driver=" + JETSON, cluster.seenBy("one"));
        assertEquals("gpu0=open gpu1=denied driver=" + JETSON, cluster.seenBy("another"));
    }

    /** Writes the board's bundle, and beside it the device nodes that a kind node would find in its {@code /dev}. */
    private static void packJetson(Path board, Path bundle) throws IOException {
        Path java = Path.of(System.getProperty("java.home"), "bin/java");
        Path jar = Project.ROOT.resolve("cli/target/cdi.jar");
        Exec.run(java, "-jar", jar, "kubernetes", "bundle", "--plugin", "--root", board, "--output", bundle)
                .requireSuccess();
        Files.move(board.resolve("dev"), bundle.resolveSibling("jetson-dev"));
    }

    private static Set<String> oneGpu(String driver) {
        return Set.of("gpu0=open gpu1=denied driver=" + driver, "gpu0=denied gpu1=open driver=" + driver);
    }

    private static String theOtherGpu(String seen, String driver) {
        return (seen.startsWith("gpu0=open") ? "gpu0=denied gpu1=open" : "gpu0=open gpu1=denied") + " driver=" + driver;
    }

    private String sh(String script) throws IOException {
        return machine.run(script).requireSuccess();
    }
}
