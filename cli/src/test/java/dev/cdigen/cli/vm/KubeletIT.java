package dev.cdigen.cli.vm;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.kubernetes.RuntimeClass;
import dev.cdigen.testing.Exec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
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
@Tag("slow")
class KubeletIT {
    private static final String PLUGIN = "cdigen-device-plugin";
    private static final String EVERYTHING = "everything";
    private static final String BASE_SPEC = "/etc/containerd/cdigen-" + EVERYTHING + ".json";
    private static final String FIRST = "580.10";
    private static final String NIXOS = "590.10";
    private static final String JETSON = "540.4.0";
    private static final List<String> DRIVERS = List.of(FIRST, "580.20", "580.30", NIXOS);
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
        packJetson(Imitations.jetson(work.resolve("jetson"), JETSON), disk);
        machine = VirtualMachine.bootInSlowMotion(disk.copy(Imitations.image(work.resolve("image")), "/root/image.tar")
                .copy(disk.path("/etc/containerd/config.toml"), "/root/config.toml")
                .file("/usr/local/bin/load-driver", Files.readString(Imitations.SOURCES.resolve("load-driver"))));
        cluster = new Cluster(machine);
        cluster.start("trixie");
        sh("load-driver " + FIRST);
        cluster.awaitNode();
        cluster.createRuntimeClass(RuntimeClass.forHandler("nvidia").toYaml());
        cluster.createRuntimeClass(RuntimeClass.forHandler(EVERYTHING).toYaml());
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
        sh("cdi setup --kubernetes");
        machine.await("journalctl -u " + PLUGIN + " | grep 'containerd 1.7.*containerd-cdi-off'");
        String findings = machine.run("cdi doctor").err();
        sh("cdi runtime configure --nvidia-runtime-name " + EVERYTHING + " --inject nvidia.com/gpu=all");
        assertFalse(sh("api api/v1/nodes/node").contains("nvidia.com/gpu"));

        sh("systemctl restart containerd");
        cluster.awaitGpus(2);
        assertTrue(findings.contains("[plugin-unregistered]"), findings);
    }

    @Test
    @Order(2)
    void twoPodsGetOneGpuEachAndAThirdWaits() throws IOException {
        cluster.createPod("first", 1);
        cluster.createPod("second", 1);
        String freed = cluster.seenBy("second");

        assertEquals(oneGpu(FIRST), Set.of(cluster.seenBy("first"), freed));
        cluster.createPod("third", 1);
        cluster.awaitStatus("third", "Insufficient nvidia.com/gpu");
        cluster.delete("second");
        assertEquals(freed, cluster.seenBy("third"));
        cluster.delete("third");
    }

    @Test
    @Order(3)
    void classGivesEveryGpuAndAVariableGivesNone() throws IOException {
        assertEquals("merge", loader());
        assertOnlyTheClassGivesGpusUnasked(FIRST);
    }

    @ParameterizedTest
    @Order(4)
    @ValueSource(strings = {"kubelet", PLUGIN})
    void restartLeavesARunningPodItsGpuAndANewPodGetsTheOther(String unit) throws IOException {
        cluster.restartAndAwaitOffer(unit);
        cluster.createPod(unit, 1);

        assertEquals(oneGpu(FIRST), Set.of(cluster.seenBy(unit), cluster.stillSeenBy(veteran)));
        cluster.delete(unit);
    }

    @ParameterizedTest
    @Order(5)
    @CsvSource({"trixie, 1.7, 580.20", "forky, 2., 580.30"})
    void bothRoutesGiveAnUpgradedDriverWhileARunningPodKeepsItsOwn(String suite, String release, String driver)
            throws IOException {
        String before = cluster.seenBy(veteran);

        cluster.chooseContainerd(suite);
        startAsAtBoot(driver, "mounts");
        cluster.createPod(suite, 1);

        assertEquals(theOtherGpu(before, driver), cluster.seenBy(suite));
        assertOnlyTheClassGivesGpusUnasked(driver);
        assertEquals(before, cluster.stillSeenBy(veteran));
        machine.await("api api/v1/nodes/node | grep -F containerd://" + release);
        cluster.delete(veteran);
        veteran = suite;
    }

    @Test
    @Order(6)
    void doctorFindsAnOfferWithoutASpecAndABaseSpecOfTheLastDriver() throws IOException {
        sh("mkdir empty; sed -i s/580.30/580.20/g " + BASE_SPEC);
        String findings = machine.run("cdi doctor --spec-dir empty").err();

        assertTrue(findings.contains("offers GPU-00000000") && findings.contains("[resource-without-spec]"), findings);
        assertTrue(findings.contains("[base-spec-stale]"), findings);
    }

    @Test
    @Order(7)
    void gpuThatLeavesTheBusIsNotHandedOut() throws IOException {
        sh("rm -r /proc/driver/nvidia/gpus/0000:31:00.0");

        cluster.awaitGpus(1);
        assertTrue(sh("api api/v1/nodes/node").contains("\"nvidia.com/gpu\": \"2\""), "it still counts as capacity");
    }

    @Test
    @Order(8)
    void pluginIsStillSmall() throws IOException {
        String kilobytes = sh("sed -n 's/^VmRSS://p' /proc/$(systemctl show -P MainPID " + PLUGIN + ")/status");

        assertTrue(Integer.parseInt(kilobytes.replace("kB", "").strip()) * 1024 <= 96_000_000, kilobytes);
    }

    @Test
    @Order(9)
    void bothClassesRunOnTheNixosLayoutAndALostBaseSpecIsRebuiltInTime() throws IOException {
        cluster.deleteAll();
        sh("rm " + BASE_SPEC);
        startAsAtBoot(NIXOS + " nixos", "merge");
        cluster.awaitGpus(2);
        cluster.createPod("injected", 0, EVERYTHING);
        cluster.createPod("chart", 2, "nvidia");
        cluster.createPod("class-alone", 0, "nvidia");

        assertEquals("gpu0=open gpu1=open driver=" + NIXOS, cluster.seenBy("chart"));
        assertEquals("gpu0=open gpu1=open driver=" + NIXOS, cluster.seenBy("injected"));
        assertEquals(NOTHING, cluster.seenBy("class-alone"));
    }

    @Test
    @Order(10)
    void bareNodeIsSetUpFromAJetsonsBundleAndSharesItsGpu() throws IOException {
        cluster.deleteAll();
        sh("""
                systemctl disable --now cdigen.path %s
                load-driver none
                rm -r /opt/cdigen /usr/local/bin/cdi /run/cdi /var/lib/cdigen
                rm -r /etc/cdigen /etc/systemd/system/cdigen* /etc/containerd/*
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

    private void assertOnlyTheClassGivesGpusUnasked(String driver) throws IOException {
        String injected = "injected-" + driver;
        String plain = "plain-" + driver;
        cluster.createPod(injected, 0, EVERYTHING);
        cluster.createPod(plain, 0);

        assertEquals("gpu0=open gpu1=open driver=" + driver, cluster.seenBy(injected));
        assertEquals(NOTHING, cluster.seenBy(plain));
        cluster.delete(injected, plain);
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

    private static String theOtherGpu(String seen, String driver) {
        return (seen.startsWith("gpu0=open") ? "gpu0=denied gpu1=open" : "gpu0=open gpu1=denied") + " driver=" + driver;
    }

    private String sh(String script) throws IOException {
        return machine.run(script).requireSuccess();
    }
}
