package dev.cdigen.discover;

import static dev.cdigen.internal.finding.Mentions.inJava;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.cdigen.Cdi;
import dev.cdigen.finding.Option;
import dev.cdigen.spec.Spec;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Hosts;
import dev.cdigen.testing.Outcome;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class WslTest {
    private final FakeHost host = Hosts.wsl(FakeHost.create());

    private static Set<String> stores(Outcome outcome) {
        return outcome.mountsBelow("/usr/lib/wsl/drivers/").keySet();
    }

    @Test
    void shimsGetTheNamesAndTheStoreInUseIsMountedWhole() throws IOException {
        Outcome outcome = Outcome.of(host);

        assertEquals(List.of("0", "all"), outcome.deviceNames());
        assertEquals(List.of("/dev/dxg"), outcome.nodes("all"));
        assertEquals(Set.of(Hosts.WSL_STORE), stores(outcome));
        assertEquals(Hosts.WSL_LIB + "/libcuda.so.1", outcome.mounts().get("/usr/lib/libcuda.so.1"));
        assertEquals(Hosts.WSL_LIB + "/libdxcore.so", outcome.mounts().get("/usr/lib/libdxcore.so"));
        assertEquals(Hosts.WSL_STORE + "/nvidia-smi", outcome.mounts().get("/usr/bin/nvidia-smi"));
        assertEquals(List.of(), outcome.findings());
    }

    @Test
    void snapshotKnowsTheStoreInUseWithoutHoldingItsCode() throws IOException {
        assertEquals(Outcome.of(host), Outcome.of(host.snapshot()));
        assertFalse(Cdi.scan(host, DiscoverOptions.defaults()).text().contains("base64"));
    }

    @Test
    void storesThatCannotBeToldApartAreRefusedUntilOneIsNamed() throws IOException {
        host.remove(Hosts.WSL_STORE + "/libcuda_loader.so");
        DiscoverOptions named = DiscoverOptions.defaults().withLibrarySearchPaths(List.of(Hosts.WSL_STORE));

        assertEquals(List.of("wsl-store-ambiguous /usr/lib/wsl/drivers"), Outcome.refusal(() -> Outcome.of(host)));
        assertEquals(Set.of(Hosts.WSL_STORE), stores(Outcome.of(host, named)));
        assertEquals(Set.of(Hosts.WSL_STORE), stores(Outcome.of(host.remove(Hosts.WSL_OLD_STORE))));
    }

    @Test
    void linuxDriverThatWasInstalledByMistakeIsPassedOver() throws IOException {
        Spec clean = Outcome.of(host).spec();
        Hosts.desktopLibraries(host, Hosts.X86_LIB, elf -> elf);

        assertEquals(clean, Outcome.of(host).spec());
    }

    @ParameterizedTest
    @ValueSource(strings = {"/dev/dxg", "/usr/lib/wsl/lib/libcuda.so.1", "/usr/lib/wsl/drivers"})
    void whatIsMissingIsNamedAndNotWaitedFor(String path) {
        assertEquals(List.of("driver-missing " + path), Outcome.refusal(() -> Outcome.of(host.remove(path))));
    }

    @Test
    void oneGpuCannotBeChosen() {
        DiscoverOptions first = DiscoverOptions.defaults().withDeviceIds(List.of("0"));

        assertEquals(List.of("device-unknown " + Option.DEVICE_IDS), Outcome.refusal(() -> Outcome.of(host, first)));
    }

    @ParameterizedTest
    @EnumSource(names = {"NVML", "MANAGEMENT"})
    void modeOfTheDesktopDriverIsRefusedAndNotWaitedFor(Mode mode) {
        DiscoverOptions options = DiscoverOptions.defaults().withMode(mode);

        assertEquals(
                List.of("unsupported " + inJava(Option.MODE.with(mode))),
                Outcome.refusal(() -> Outcome.of(host, options)));
    }

    @Test
    void namedStoreIsWarnedOfOnceWindowsUsesAnother() throws IOException {
        DiscoverOptions old = DiscoverOptions.defaults().withLibrarySearchPaths(List.of(Hosts.WSL_OLD_STORE));
        Outcome outcome = Outcome.of(host, old);

        assertEquals(Set.of(Hosts.WSL_OLD_STORE), stores(outcome));
        assertEquals(List.of("WARNING driver-mismatch"), kinds(outcome));
        assertEquals(List.of(), kinds(Outcome.of(host, old.withLibrarySearchPaths(List.of(Hosts.WSL_STORE)))));
    }

    @Test
    void askingFor32BitLibrariesDoesNotAdviseALinuxDriver() throws IOException {
        assertEquals(
                List.of("NOTE option-unused"),
                kinds(Outcome.of(host, DiscoverOptions.defaults().withCompat32(true))));
    }

    private static List<String> kinds(Outcome outcome) {
        return outcome.findings().stream()
                .map(finding -> finding.severity().name() + " " + finding.code())
                .toList();
    }
}
