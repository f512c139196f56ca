package dev.cdigen.kubernetes;

import static dev.cdigen.kubernetes.Bundles.PLAIN;
import static dev.cdigen.kubernetes.Bundles.entries;
import static dev.cdigen.kubernetes.Bundles.extras;
import static dev.cdigen.kubernetes.Bundles.refusal;
import static dev.cdigen.kubernetes.Bundles.warnings;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.discover.ExtraMount;
import dev.cdigen.host.Host;
import dev.cdigen.internal.host.FileStatus;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Golden;
import dev.cdigen.testing.Hosts;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NodeBundleTest {
    @Test
    void jetsonGivesTheExactEntries() throws IOException {
        StringBuilder listing = new StringBuilder();
        entries(Hosts.jetsonOrin(FakeHost.create()), PLAIN)
                .forEach((name, content) ->
                        listing.append(name + (content.startsWith("-> ") ? " " + content : "") + "\n"));

        Golden.assertMatches("kubernetes/bundle-jetson-orin.txt", listing.toString());
    }

    @Test
    void whatAFileIsDecidesItsEntryAndNotTheListsWord() throws IOException {
        FakeHost host = Hosts.bareJetson("lib, /opt/link\nsym, /opt/file\n")
                .link("/opt/link", "target")
                .file("/opt/target", "t")
                .file("/opt/file", "f");

        assertEquals(Map.of("opt/link", "-> target", "opt/target", "t", "opt/file", "f"), extras(host, PLAIN));
    }

    @Test
    void directoryKeepsLinksAndEmptyDirectoriesAndLosesDevicesAndSockets() throws IOException {
        FakeHost host = Hosts.bareJetson("dir, /opt/d\n")
                .file("/opt/d/sub/file", "f")
                .link("/opt/d/dangling", "../nowhere")
                .link("/opt/d/loop", "loop")
                .directory("/opt/d/empty")
                .node("/opt/d/node")
                .special("/opt/d/socket", FileStatus.of(FileStatus.Type.SOCKET, 0777));

        assertEquals(
                Map.of("opt/d/sub/file", "f", "opt/d/dangling", "-> ../nowhere", "opt/d/empty/", ""),
                extras(host, PLAIN));
    }

    @Test
    void nothingLiesBelowALinkOfTheBundle() throws IOException {
        FakeHost host = Hosts.bareJetson("sym, /opt/alias\nlib, /opt/alias/a\n")
                .link("/opt/alias", "/opt/real")
                .file("/opt/real/a", "a");

        assertEquals(Map.of("opt/alias", "-> /opt/real", "opt/real/a", "a"), extras(host, PLAIN));
    }

    @Test
    void linkThatAMergedUsrFoldsOntoItsTargetGivesWay() throws IOException {
        FakeHost host =
                Hosts.bareJetson("sym, /lib/x\n").link("/lib/x", "/usr/lib/x").file("/usr/lib/x", "x");

        assertEquals(Map.of("usr/lib/x", "x"), extras(host, PLAIN));
    }

    @Test
    void relativeLinkThatAMergedUsrWouldBreakBecomesAbsolute() throws IOException {
        FakeHost host =
                Hosts.bareJetson("sym, /lib/x\n").link("/lib/x", "../opt/x").file("/opt/x", "x");

        assertEquals(Map.of("lib/x", "-> /opt/x", "opt/x", "x"), extras(host, PLAIN));
    }

    @Test
    void twoFilesForOnePlaceAreRefused() {
        FakeHost host = Hosts.bareJetson("lib, /lib/x\nlib, /usr/lib/x\n")
                .file("/lib/x", "1")
                .file("/usr/lib/x", "2");

        assertEquals(List.of("bundle-conflict /usr/lib/x"), refusal(host, PLAIN));
    }

    @ParameterizedTest
    @CsvSource({"/usr/lib/aarch64-linux-gnu/libc.so.6, ''", "/etc, /passwd", "/usr/bin, /sh", "/lib, /x"})
    void whatTheNodeRunsOnIsLeftOut(String mount, String below) throws IOException {
        FakeHost host = Hosts.bareJetson("").file(mount + below, "the host's");
        BundleOptions options = BundleOptions.of(DiscoverOptions.defaults()
                .withMounts(List.of(ExtraMount.of(mount).at("/host/it"))));

        assertEquals(Map.of(), extras(host, options));
        assertEquals(List.of("bundle-left-out " + mount), warnings(host, options));
    }

    @Test
    void longAndNonAsciiNamesSurvive() throws IOException {
        String name = "opt/d/" + "\u00e9".repeat(110);
        FakeHost host = Hosts.bareJetson("dir, /opt/d\n").file("/" + name, "x").link("/opt/d/link", "/" + name);

        assertEquals(Map.of(name, "x", "opt/d/link", "-> /" + name), extras(host, PLAIN));
    }

    @Test
    void linkedListKeepsTheNameThatNvidiasRuntimeReads() throws IOException {
        FakeHost host = Hosts.bareJetson("")
                .file("/store/1234-drivers.csv", "# none\n")
                .link(Hosts.LISTS + "/drivers.csv", "/store/1234-drivers.csv");

        assertEquals(Map.of(Hosts.LISTS.substring(1) + "/drivers.csv", "# none\n"), extras(host, PLAIN));
    }

    @Test
    void snapshotIsRefused() throws IOException {
        Host snapshot = Host.snapshot(Golden.DIRECTORY.resolve("jetson-orin/host.json"));

        assertEquals(List.of("unsupported Host.snapshot"), refusal(snapshot, PLAIN));
    }

    @Test
    void listGivenAsTextIsPackedInPlaceOfTheStockOne() throws IOException {
        FakeHost board = Hosts.bareJetson("");
        String list = Files.readString(board.root().resolve(Hosts.LISTS.substring(1) + "/l4t.csv"));

        Map<String, String> entries = Bundles.entries(
                board, BundleOptions.of(DiscoverOptions.defaults().withCsvText("lists/mine", list)));

        assertEquals(list, entries.get(Hosts.LISTS.substring(1) + "/mine.csv"));
        assertEquals(
                1,
                entries.keySet().stream().filter(name -> name.endsWith(".csv")).count());
    }
}
