package dev.cdigen.discover;

import static dev.cdigen.internal.finding.Mentions.inJava;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Option;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.generate.Loader;
import dev.cdigen.internal.discover.Sources;
import dev.cdigen.spec.ContainerEdits;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Hosts;
import dev.cdigen.testing.Outcome;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The specs that a host may have besides that of its GPUs. */
class ExtraModesTest {
    private final FakeHost host = Hosts.hgx(FakeHost.create());

    private static DiscoverOptions in(Mode mode) {
        return DiscoverOptions.defaults().withMode(mode);
    }

    private static List<Mode> extras(FakeHost host) throws IOException {
        return Sources.extras(host, DiscoverOptions.defaults()).stream()
                .map(DiscoverOptions::mode)
                .toList();
    }

    @ParameterizedTest
    @CsvSource({
        "GDS, nvidia.com/gds, nvidia-fs0 nvidia-fs1, /etc/cufile.json /run/udev",
        "MOFED, nvidia.com/mofed, infiniband/rdma_cm infiniband/uverbs0 infiniband/uverbs1, ''",
        "GDRCOPY, nvidia.com/gdrcopy, gdrdrv, ''",
        "NVSWITCH, nvidia.com/nvswitch, nvidia-nvswitch0 nvidia-nvswitch1 nvidia-nvswitchctl, ''",
        "IMEX, nvidia.com/imex-channel, @0 @10 @2, ''"
    })
    void everyLoaderAndASnapshotGiveTheSameNodesAndNoHook(Mode mode, String kind, String nodes, String mounts)
            throws IOException {
        Outcome outcome = Outcome.of(host, in(mode));

        assertEquals(kind, outcome.spec().kind());
        assertEquals(
                nodes.replace("@", "nvidia-caps-imex-channels/channel"),
                String.join(" ", outcome.nodes("all")).replace("/dev/", ""));
        assertEquals(mounts, String.join(" ", outcome.mounts().keySet()));
        assertEquals(outcome, Outcome.of(host.snapshot(), in(mode)));
        for (Loader loader : Loader.values()) {
            assertEquals(
                    outcome,
                    Outcome.of(
                            host, GenerateOptions.defaults().withLoader(loader).withDiscovery(in(mode))));
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"GDS", "MOFED", "GDRCOPY", "NVSWITCH", "IMEX"})
    void hostWithoutTheDevicesIsRefused(Mode mode) {
        FakeHost plain =
                Hosts.debian(FakeHost.create()).node("/dev/nvidia-nvswitchctl").node("/dev/infiniband/rdma_cm");

        CdiException refusal = assertThrows(CdiException.class, () -> Outcome.of(plain, in(mode)));

        assertEquals(
                "this host has no such device, so the spec would be empty",
                refusal.findings().get(0).message());
    }

    @Test
    void managementHasTheDriverAndItsOwnNodesButNoManifest() throws IOException {
        Outcome outcome = Outcome.of(host, in(Mode.MANAGEMENT));

        assertEquals("management.nvidia.com/gpu", outcome.spec().kind());
        assertEquals(
                "-caps-imex-channels/channel0 -caps-imex-channels/channel10 -caps-imex-channels/channel2 -caps/nvidia-cap1"
                        + " -caps/nvidia-cap2 -uvm -uvm-tools 0 ctl",
                String.join(" ", outcome.nodes("all")).replace("/dev/nvidia", ""));
        assertTrue(outcome.mounts().keySet().containsAll(List.of("/usr/bin/nvidia-smi", "/usr/lib/libnvidia-ml.so.1")));
        assertEquals(Map.of(), outcome.mountsBelow("/etc"));
    }

    @Test
    void snapshotThatNeverListedDevStillServesManagement() throws IOException {
        FakeHost plain = Hosts.multiGpuMig(FakeHost.create());

        assertEquals(
                Outcome.of(plain, in(Mode.MANAGEMENT)).spec(),
                Outcome.of(plain.snapshot(), in(Mode.MANAGEMENT)).spec());
    }

    @Test
    void channelsAreNamedAndChosenByNumber() throws IOException {
        assertEquals(
                List.of("0", "2", "10", "all"), Outcome.of(host, in(Mode.IMEX)).deviceNames());
        assertEquals(
                List.of("2", "10", "all"),
                Outcome.of(host, in(Mode.IMEX).withDeviceIds(List.of("10", "channel2")))
                        .deviceNames());
        assertEquals(
                List.of("device-unknown " + Option.DEVICE_IDS),
                Outcome.refusal(() -> Outcome.of(host, in(Mode.IMEX).withDeviceIds(List.of("7")))));
    }

    @Test
    void eachHalfOfTheKindCanStillBeNamed() throws IOException {
        GenerateOptions options =
                GenerateOptions.defaults().withVendor("example.com").withDiscovery(in(Mode.GDS));

        assertEquals("example.com/gds", Outcome.of(host, options).spec().kind());
    }

    @Test
    void hostSaysWhichItHas() throws IOException {
        assertEquals(
                List.of(Mode.MANAGEMENT, Mode.GDS, Mode.MOFED, Mode.GDRCOPY, Mode.NVSWITCH, Mode.IMEX), extras(host));
        assertEquals(List.of(Mode.MANAGEMENT), extras(Hosts.nixos(FakeHost.create())));
        assertEquals(List.of(), extras(Hosts.kernelDriver(Hosts.jetsonOrin(FakeHost.create()))));
        assertEquals(List.of(), extras(Hosts.wsl(FakeHost.create())));
    }

    @Test
    void deviceCalledNoneHasTheDriverAndNoGpu() throws IOException {
        DiscoverOptions none = DiscoverOptions.defaults().withDeviceIds(List.of("none"));
        Outcome outcome = Outcome.of(host, none);

        assertEquals(List.of("none"), outcome.deviceNames());
        assertEquals(ContainerEdits.builder().addEnv("NVCT_EMPTY_DEVICE=").build(), outcome.device("none"));
        assertEquals(Outcome.of(host).spec().edits(), outcome.spec().edits());
        assertEquals(
                List.of("device-unknown " + Option.DEVICE_IDS),
                Outcome.refusal(() -> Outcome.of(Hosts.jetsonOrin(FakeHost.create()), none)));
    }

    @Test
    void noneGoesWithNoOtherId() {
        DiscoverOptions both = DiscoverOptions.defaults().withDeviceIds(List.of("none", "0"));

        assertEquals(
                List.of(
                        Option.DEVICE_IDS
                                + ": error: \"none\" cannot be combined with another ID; give it alone, or leave it out [device-unknown]"),
                Outcome.errors(() -> Outcome.of(host, both)));
    }

    @Test
    void jetsonHasNoManagementSpec() {
        DiscoverOptions management = DiscoverOptions.defaults().withMode(Mode.MANAGEMENT);

        assertEquals(
                List.of("unsupported " + inJava(Option.MODE.with(Mode.MANAGEMENT))),
                Outcome.refusal(() -> Outcome.of(Hosts.jetsonOrin(FakeHost.create()), management)));
    }
}
