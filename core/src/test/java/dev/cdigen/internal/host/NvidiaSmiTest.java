package dev.cdigen.internal.host;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.finding.CdiException;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Hosts;
import dev.cdigen.testing.Outcome;
import dev.cdigen.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NvidiaSmiTest {
    @TempDir
    Path directory;

    private Path program(String body) {
        return FakeHost.in(directory)
                .script("/nvidia-smi", "#!/bin/sh\n" + body)
                .root()
                .resolve("nvidia-smi");
    }

    @Test
    void joinsBothOutputs() throws IOException {
        Path program = program("if [ $1 = -L ]; then cat <<END\n" + Hosts.MIG_LIST + "END\nelse cat <<END\n"
                + Hosts.MIG_XML + "END\nfi\n");

        GpuReport.Card divided =
                NvidiaSmi.ask(program, NvidiaSmi.TIMEOUT).gpus().get(2);

        List<GpuReport.Instance> instances = List.of(
                new GpuReport.Instance(0, "MIG-aaaaaaaa-2222-3333-4444-555555555555", "3g.40gb", 2, 0),
                new GpuReport.Instance(1, "MIG-bbbbbbbb-2222-3333-4444-555555555555", "1g.10gb", 7, 0));
        assertEquals(
                new GpuReport.Card("NVIDIA A100-SXM4-80GB", Hosts.uuid(1), "0000:af:00.0", 1, true, instances),
                divided);
    }

    @Test
    void programThatHangsMeansNotReady() {
        CdiException refusal =
                assertThrows(CdiException.class, () -> NvidiaSmi.ask(program("sleep 600\n"), Duration.ofMillis(100)));

        assertTrue(refusal.isTemporary());
        assertTrue(refusal.getMessage().contains("gave no answer"), refusal.getMessage());
    }

    @Test
    void programThatFailsIsQuoted() {
        CdiException refusal = assertThrows(
                CdiException.class,
                () -> NvidiaSmi.ask(program("echo No devices were found; exit 6\n"), NvidiaSmi.TIMEOUT));

        assertEquals(
                "exited with 6: No devices were found",
                refusal.findings().get(0).message());
    }

    @Test
    void versionMismatchIsNotWorthWaitingFor() {
        Path program = program("exit 18\n");

        assertEquals(
                List.of("driver-mismatch " + program),
                Outcome.refusal(() -> NvidiaSmi.ask(program, NvidiaSmi.TIMEOUT)));
    }

    @Test
    void corruptedInforomIsOnlyAWarning() throws IOException {
        Path program = program("if [ $1 = -L ]; then cat <<END\n" + Hosts.MIG_LIST + "END\nelse cat <<END\n"
                + Hosts.MIG_XML + "END\nfi\necho WARNING: infoROM is corrupted at gpu 0000:3B:00.0\nexit 14\n");

        assertEquals(SmiParser.parse(Hosts.MIG_LIST, Hosts.MIG_XML), NvidiaSmi.ask(program, NvidiaSmi.TIMEOUT));
    }

    @ParameterizedTest
    @CsvSource({"4, false", "9, true", "12, false", "15, false", "255, true"})
    void onlyAFailureThatTimeCanCureIsWorthWaitingFor(int status, boolean temporary) {
        Path program = program("exit " + status + "\n");

        assertEquals(
                temporary,
                assertThrows(CdiException.class, () -> NvidiaSmi.ask(program, NvidiaSmi.TIMEOUT))
                        .isTemporary());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "<kmd_version>610.47</kmd_version>",
                "<driver_version>610.47 [Deprecated; will be removed in CUDA 14.0]</driver_version>",
                "<driver_version>Deprecated</driver_version><kmd_version>610.47</kmd_version>"
            })
    void versionIsReadUnderEitherName(String element) {
        assertEquals(
                "610.47",
                SmiParser.parse("", "<nvidia_smi_log>" + element + "</nvidia_smi_log>")
                        .driverVersion());
    }

    @Test
    void endlessOutputIsRefused() {
        Path program = program("exec yes\n");

        assertEquals(
                List.of("limit-exceeded " + program), Outcome.refusal(() -> NvidiaSmi.ask(program, NvidiaSmi.TIMEOUT)));
    }

    @Test
    void noEntityIsLoaded() throws IOException {
        Path secret = Files.writeString(directory.resolve("secret"), "580.1");
        String xml = "<!DOCTYPE x [<!ENTITY e SYSTEM \"" + secret.toUri()
                + "\">]>\n<nvidia_smi_log><driver_version>&e;</driver_version></nvidia_smi_log>";

        assertEquals(
                List.of("nvidia-smi-unreadable nvidia-smi -q -x:2"), Outcome.refusal(() -> SmiParser.parse("", xml)));
    }

    @ParameterizedTest
    @CsvSource({"qx-a100.xml, 1, 0", "qx-h100.xml, 8, 0", "qx-gb200.xml, 4, 0", "a100-sxm4-v12.xml, 1, 4"})
    void readsRealOutput(String file, int gpus, int instances) throws IOException {
        GpuReport report = SmiParser.parse("", Files.readString(Project.sample("nvidia-smi/" + file)));

        assertEquals(
                gpus,
                report.gpus().stream()
                        .filter(card -> card.minor() >= 0
                                && !card.bus().isEmpty()
                                && !card.uuid().isEmpty())
                        .count());
        assertEquals(
                instances,
                report.gpus().stream().mapToInt(card -> card.instances().size()).sum());
    }
}
