package dev.cdigen.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Job;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.finding.Advice;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Hosts;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** How every command prints its findings. */
class ReportTest {
    private static final Finding NOTE = Code.CSV_ROWS_ABSENT.at("a", "absent", "nothing");
    private static final Finding WARNING = Code.CSV_ROW_UNUSABLE.at("b", "a FIFO", "remove it");
    private static final Finding ERROR = Code.CSV_ROW_INVALID.at("c", "no comma", "add one");
    private static final Finding WITH_LINES = Code.SPEC_STALE.at(
            "d",
            "stale",
            "write it again" + Advice.asRoot(Job.GENERATE.with(Option.OUTPUT.with("/a b"))) + ", and look"
                    + Advice.paste(Job.LIST.mention()));

    private static Report report(boolean json) {
        return new Report(json, false, false, new CommandLineSpelling(List::of));
    }

    private static Run finish(Report report) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int exitCode = report.finish(new PrintWriter(out), new PrintWriter(err));
        return new Run(exitCode, out.toString(), err.toString());
    }

    @Test
    void refusalPrintsItsErrorsFirstAndNoNotes() {
        Report report = report(false);
        report.refuse(new CdiException(List.of(NOTE, WARNING, ERROR)));

        assertEquals(new Run(1, "", ERROR + "\n" + WARNING + "\n"), finish(report));
    }

    @Test
    void diagnosisKeepsItsNotesBelowTheErrors() {
        Report report = report(false);
        report.keepNotes();
        report.add(List.of(NOTE, WARNING, ERROR));

        assertEquals(new Run(1, "", ERROR + "\n" + WARNING + "\n" + NOTE + "\n"), finish(report));
    }

    @Test
    void eachLineToPasteStandsAloneAndIsQuotedForTheShell() {
        Report report = report(false);
        report.add(WITH_LINES);

        assertEquals("""
                d: error: stale; write it again, and look [spec-stale]
                    sudo cdi generate --output '/a b'
                    cdi list
                """, finish(report).err());
    }

    @Test
    void jsonHasTheWholeFixAndTheNotes() {
        Report report = report(true);
        report.refuse(new CdiException(List.of(NOTE, WITH_LINES)));

        String json = finish(report).out();

        assertTrue(json.contains("\"write it again, and look: cdi generate --output '/a b' && cdi list\""), json);
        assertTrue(json.contains("[\"sudo cdi generate --output '/a b'\","), json);
        assertTrue(json.contains(NOTE.code()), json);
    }

    @Test
    void aCommandForAnotherHostDoesNothingIfItIsPastedHere(@TempDir Path root) throws IOException {
        Hosts.debian(FakeHost.in(root)).remove("/proc");

        Run run = Run.cdi("generate", "--root", root);

        assertTrue(run.err().endsWith("[driver-not-ready]\n    # on that host: sudo modprobe nvidia\n"), run.err());
    }

    @Test
    void aPathCannotPassForALineToPaste() {
        Report report = report(false);
        report.add(Code.IO_FAILED.at("x", "gone", "restore /a\n    sudo reboot" + Advice.paste("ls '/a\nb'")));

        assertEquals(
                List.of("x: error: gone; restore /a\\u000A    sudo reboot [io-failed]", "    ls '/a\\u000Ab'"),
                finish(report).err().lines().toList());
    }
}
