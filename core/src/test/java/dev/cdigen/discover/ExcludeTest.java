package dev.cdigen.discover;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Option;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Hosts;
import dev.cdigen.testing.Outcome;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ExcludeTest {
    private final FakeHost server = Hosts.multiGpuMig(FakeHost.create());
    private final FakeHost jetson = Hosts.jetsonOrin(FakeHost.create());

    private static DiscoverOptions without(String... patterns) {
        return DiscoverOptions.defaults().withExcludes(List.of(patterns));
    }

    private static Set<String> lost(FakeHost host, String... patterns) throws IOException {
        Set<String> lost = new TreeSet<>(Outcome.of(host).mounts().keySet());
        lost.removeAll(Outcome.of(host, without(patterns)).mounts().keySet());
        return lost;
    }

    @ParameterizedTest
    @ValueSource(strings = {"**/socket", "socket", "/run/nvidia-persistenced", "/run/*/socket"})
    void socketAloneIsLeftOut(String pattern) throws IOException {
        server.link("/var/run", "/run");

        assertEquals(Set.of("/run/nvidia-persistenced/socket"), lost(server, pattern));
    }

    @Test
    void libraryGoesUnderAllOfItsNames() throws IOException {
        String name = "/libnvidia-encode.so.";

        assertEquals(
                Set.of(
                        "/lib64" + name + 1,
                        "/usr/lib" + name + 1,
                        "/usr/local/nvidia/lib64" + name + 1,
                        Hosts.X86_LIB + name + 1,
                        Hosts.X86_LIB + name + Hosts.VERSION),
                lost(server, Hosts.X86_LIB + name + Hosts.VERSION));
    }

    @Test
    void rowsAndNodesOfAJetsonAreLeftOut() throws IOException {
        assertEquals(
                Set.of("/lib/firmware/tegra23x", "/etc/nv_tegra_release"),
                lost(jetson, "/lib/firmware", "nv_tegra_release"));
        assertFalse(Outcome.of(jetson, without("/dev/dri")).nodes("all").contains("/dev/dri/card0"));
    }

    @Test
    void optionalNodesGoWithTheirLinks() throws IOException {
        Outcome outcome = Outcome.of(server, Outcome.hooks().withDiscovery(without("/dev/dri/*", "nvidia-modeset")));

        assertEquals(List.of("/dev/nvidia0"), outcome.nodes("0"));
        assertEquals(List.of(), outcome.device("0").hooks());
        assertEquals(List.of("/dev/nvidia-uvm", "/dev/nvidia-uvm-tools", "/dev/nvidiactl"), outcome.sharedNodes());
    }

    @Test
    void linkToAnExcludedLinkBecomesAMount() throws IOException {
        Outcome outcome = Outcome.of(jetson, Outcome.hooks().withDiscovery(without("libv4l2.so.0.0.999999")));

        assertEquals(Hosts.ARM_LIB + "/nvidia/libnvv4l2.so", outcome.mounts().get(Hosts.ARM_LIB + "/libv4l2.so.0"));
    }

    @Test
    void whatTheGpuCannotDoWithoutIsRefused() {
        assertEquals(
                List.of("driver-missing " + Option.EXCLUDES),
                Outcome.refusal(() -> Outcome.of(server, without("libcuda*"))));
        assertEquals(
                List.of("option-invalid " + Option.EXCLUDES),
                Outcome.refusal(() -> Outcome.of(server, without("/dev/nvidia2"))));
        assertEquals(
                List.of("option-invalid " + Option.EXCLUDES),
                Outcome.refusal(() -> Outcome.of(jetson, without("*ctrl*"))));
    }

    @Test
    void dependencyIsNotBroughtBack() throws IOException {
        Outcome outcome = Outcome.of(jetson, without("libnvos.so"));

        assertEquals(Map.of(), outcome.mountsBelow("/usr/lib/libnvos"));
        assertTrue(outcome.findings().stream().anyMatch(Code.DRIVER_INCOMPLETE::matches));
    }

    @Test
    void patternThatLeavesNothingOutIsWarnedOf() throws IOException {
        FakeHost nixos = Hosts.nixos(FakeHost.create());

        assertEquals(
                List.of("pattern-unused " + Option.EXCLUDES),
                Outcome.of(Hosts.debian(FakeHost.create()), without("sokcet")).noticed());
        assertTrue(Outcome.of(nixos, without("libnvidia-encode*")).findings().stream()
                .anyMatch(finding -> finding.message().endsWith(Hosts.NIX_DRIVER + ", which is mounted whole")));
    }
}
