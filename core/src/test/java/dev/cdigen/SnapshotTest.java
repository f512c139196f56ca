package dev.cdigen;

import static dev.cdigen.internal.finding.Mentions.inJava;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.cdigen.discover.Capability;
import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.discover.ExtraMount;
import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Job;
import dev.cdigen.finding.Option;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.generate.Loader;
import dev.cdigen.host.Host;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Hosts;
import dev.cdigen.testing.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class SnapshotTest {
    private final Path file = FakeHost.create().root().resolve("host.json");

    private Host snapshot(FakeHost host, DiscoverOptions options) throws IOException {
        return Host.snapshot(Files.writeString(file, Cdi.scan(host, options).text()));
    }

    static Stream<FakeHost> hosts() {
        return Stream.of(
                Hosts.jetsonOrin(FakeHost.create()),
                Hosts.multiGpuMig(FakeHost.create()),
                Hosts.nixos(FakeHost.create()));
    }

    @ParameterizedTest
    @MethodSource("hosts")
    void narrowScanStillServesEveryOptionThatNamesNoPath(FakeHost host) throws IOException {
        Host snapshot = snapshot(
                host,
                DiscoverOptions.defaults()
                        .withCapabilities(Set.of(Capability.UTILITY))
                        .withDeviceIds(List.of("0")));

        // Merge links the files of a host, and mounts those of a snapshot.
        for (Loader loader : EnumSet.complementOf(EnumSet.of(Loader.MERGE))) {
            for (Set<Capability> wanted : Stream.concat(
                            Stream.of(Capability.values()).map(Set::of), Stream.of(Set.of(Capability.values())))
                    .toList()) {
                GenerateOptions options = GenerateOptions.defaults()
                        .withLoader(loader)
                        .withDiscovery(DiscoverOptions.defaults().withCapabilities(wanted));
                assertEquals(Outcome.of(host, options), Outcome.of(snapshot, options));
            }
        }
    }

    @ParameterizedTest
    @MethodSource("hosts")
    void scanOfASnapshotIsTheSameSnapshot(FakeHost host) throws IOException {
        assertEquals(
                Cdi.scan(host, DiscoverOptions.defaults()).text(),
                Cdi.scan(snapshot(host, DiscoverOptions.defaults()), DiscoverOptions.defaults())
                        .text());
    }

    static Stream<Arguments> pathOptions() {
        return Stream.of(
                Arguments.of(
                        Option.MOUNTS.with("/srv/data"),
                        DiscoverOptions.defaults().withMounts(List.of(ExtraMount.of("/srv/data")))),
                Arguments.of(
                        Option.OPTIONAL_MOUNT.with("/srv/none"),
                        DiscoverOptions.defaults()
                                .withMounts(List.of(ExtraMount.of("/srv/none").optional()))),
                Arguments.of(
                        Option.MOUNTS.with("/etc"),
                        DiscoverOptions.defaults().withMounts(List.of(ExtraMount.of("/etc")))),
                Arguments.of(
                        Option.CSV_FILES.with("/srv/my.csv"),
                        DiscoverOptions.defaults().withCsvFiles(List.of(Hosts.LISTS, "/srv/my.csv"))),
                Arguments.of(
                        Option.LIBRARY_SEARCH_PATHS.with("/srv/data"),
                        DiscoverOptions.defaults().withLibrarySearchPaths(List.of("/srv/data"))),
                Arguments.of(
                        Option.DEV_ROOT.with("/srv/data"),
                        DiscoverOptions.defaults().withDevRoot("/srv/data")));
    }

    @ParameterizedTest
    @MethodSource("pathOptions")
    void unrecordedPathIsRefusedUntilItIsScanned(String option, DiscoverOptions options) throws IOException {
        FakeHost host =
                Hosts.bareJetson("").node("/srv/data/dev/nvhost-ctrl-gpu").file("/srv/my.csv", "lib, /srv/my.csv\n");
        Host plain = snapshot(host, DiscoverOptions.defaults());

        Finding refusal = assertThrows(CdiException.class, () -> Outcome.of(plain, options))
                .findings()
                .get(0);

        assertEquals("snapshot-incomplete", refusal.code());
        assertEquals(
                "scan the host again with the same option: "
                        + inJava(Job.SCAN.with(option, Option.OUTPUT.with("host.json"))),
                refusal.fix());
        assertEquals(Outcome.of(host, options), Outcome.of(snapshot(host, options), options));
    }

    @Test
    void snapshotThatLacksWhatALaterReleaseLooksForStillWorksAndSaysSo() throws IOException {
        FakeHost host = Hosts.debian(FakeHost.create());
        String older = Cdi.scan(host, DiscoverOptions.defaults())
                .text()
                .replace("\"/dev/nvidia-modeset\"", "\"/unrelated\"")
                .replace("\"files\"", "\"addedLater\": [1], \"files\"");

        Outcome outcome = Outcome.of(Host.snapshot(Files.writeString(file, older)));

        assertEquals(Outcome.of(host).spec(), outcome.spec());
        assertEquals(List.of("snapshot-gap Host.snapshot"), outcome.noticed());
    }

    @Test
    void snapshotHoldsNothingOfContainerdsConfig() throws IOException {
        FakeHost host = Hosts.debian(FakeHost.create()).file("/etc/containerd/config.toml", "password = 'hunter2'");

        assertFalse(Cdi.scan(host, DiscoverOptions.defaults().withMounts(List.of(ExtraMount.of("/etc"))))
                .text()
                .contains("hunter2"));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "\"version\": 1 | \"version\": 2 | 3 | snapshot version 2 is unknown to this release, which reads version 1",
                "cdigen-snapshot | other | 1 | not a cdigen snapshot: \"format\" is not \"cdigen-snapshot\"",
                "\"directory\" | \"folder\" | 5 | unknown \"type\" \"folder\"",
                "\"0755\" | 755 | 7 | \"mode\" must be of type string",
                "\"/dev\" | \"dev\" | 14 | \"dev\" is not an absolute path",
            })
    void damageIsNamedWithItsLine(String from, String to, int line, String message) throws IOException {
        Files.writeString(
                file,
                Cdi.scan(Hosts.bareJetson(""), DiscoverOptions.defaults())
                        .text()
                        .replace(from, to));

        Finding refusal = assertThrows(CdiException.class, () -> Host.snapshot(file))
                .findings()
                .get(0);

        assertEquals(List.of("/host.json:" + line, message), List.of(refusal.location(), refusal.message()));
    }
}
