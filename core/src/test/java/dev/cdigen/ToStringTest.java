package dev.cdigen;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.host.Host;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Hosts;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class ToStringTest {
    private final FakeHost board = Hosts.bareJetson("");

    @Test
    void hostReadsAsTheCallThatMadeIt() throws IOException {
        assertEquals(
                "Host.local().withNvidiaSmi(/opt/smi)",
                Host.local().withNvidiaSmi(Path.of("/opt/smi")).toString());
        assertEquals(
                "Host.under(" + board.root() + ")", Host.under(board.root()).toString());
        assertEquals(
                "Host.snapshot(snapshot)",
                Cdi.scan(board, DiscoverOptions.defaults()).host().toString());
    }

    @Test
    void resultsSayWhatTheyHoldOnOneLine() throws IOException {
        Scanned scanned = Cdi.scan(board, DiscoverOptions.defaults());

        assertEquals(
                "Generated[kind=nvidia.com/gpu, devices=[0, tegra, all], findings=[]]",
                Cdi.generate(board, GenerateOptions.defaults()).toString());
        assertEquals("Scanned[characters=" + scanned.text().length() + ", findings=[]]", scanned.toString());
        assertEquals(
                "Diagnosis[gpus=1, engines=[], findings=[spec-missing]]",
                Cdi.doctor(board).examine().toString());
    }
}
