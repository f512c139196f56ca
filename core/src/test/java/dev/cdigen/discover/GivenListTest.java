package dev.cdigen.discover;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.cdigen.Cdi;
import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Finding;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.generate.Loader;
import dev.cdigen.host.Host;
import dev.cdigen.setup.SetupOptions;
import dev.cdigen.spec.Spec;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Hosts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A Tegra list that is not on the host. */
class GivenListTest {
    private static final String STOCK = Hosts.LISTS + "/l4t.csv";

    private final FakeHost board = Hosts.bareJetson("");
    private String list = "";

    @BeforeEach
    void readTheStockList() throws IOException {
        list = Files.readString(board.root().resolve(STOCK.substring(1)));
    }

    @Test
    void textOrLocalFileGivesTheSpecOfTheSameListOnTheHostOrItsSnapshot() throws IOException {
        Spec expected = spec(board, DiscoverOptions.defaults());
        board.file(STOCK, "not read");
        Path local = FakeHost.create()
                .file("/mine.csv", "\uFEFF" + list.replace("\n", "\r\n"))
                .root()
                .resolve("mine.csv");

        for (DiscoverOptions options :
                List.of(text("\uFEFF" + list), DiscoverOptions.defaults().withLocalCsvFile(local))) {
            assertEquals(expected, spec(board, options));
            assertEquals(expected, spec(Cdi.scan(board, options).host(), options));
        }
    }

    @Test
    void textAddsToTheListsThatAreNamedOnTheHost() throws IOException {
        board.file("/opt/more.bin", "");
        DiscoverOptions both = text("lib, /opt/more.bin").withCsvFiles(List.of(STOCK));

        assertEquals(spec(board, text(list + "\nlib, /opt/more.bin")), spec(board, both));
    }

    @Test
    void findingNamesTheListAndItsLine() throws IOException {
        String bad = "# mine\nlibs, /opt/a.so\n";
        Path local = FakeHost.create().file("/bad.csv", bad).root().resolve("bad.csv");

        assertEquals("csv-row-invalid mine:2", refusal(text(bad)));
        assertEquals(
                "csv-row-invalid " + local + ":2",
                refusal(DiscoverOptions.defaults().withLocalCsvFile(local)));
    }

    @Test
    void textIsRefusedInAModeThatReadsNoList() {
        assertEquals(
                "option-invalid DiscoverOptions.withCsvFiles",
                refusal(text(list).withMode(Mode.NVML)));
    }

    @Test
    void setupRemembersTheTextForTheNextBoot() throws IOException {
        board.remove(STOCK);
        GenerateOptions options =
                GenerateOptions.defaults().withLoader(Loader.MOUNTS).withDiscovery(text(list));
        Cdi.setup(board).plan(SetupOptions.defaults().withSpec(options)).apply();

        assertFalse(Cdi.setup(board).planRefresh(SetupOptions.defaults()).isNeeded());
    }

    private static DiscoverOptions text(String text) {
        return DiscoverOptions.defaults().withCsvText("mine", text);
    }

    private static Spec spec(Host host, DiscoverOptions options) throws IOException {
        return Cdi.generate(host, GenerateOptions.defaults().withDiscovery(options))
                .spec();
    }

    private String refusal(DiscoverOptions options) {
        Finding first = assertThrows(CdiException.class, () -> spec(board, options))
                .findings()
                .get(0);
        return first.code() + " " + first.location();
    }
}
