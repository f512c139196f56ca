package dev.cdigen.internal.host;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.cdigen.internal.host.Subprocess.Outcome;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class SubprocessTest {
    private static final Duration AMPLE = Duration.ofMinutes(1);

    @Test
    void standardErrorIsKeptOnlyOnRequest() throws IOException {
        List<String> command = shell("cat; echo out; echo err >&2; exit 3");

        assertEquals(new Subprocess(Outcome.EXITED, 3, "out\n"), Subprocess.run(AMPLE, command));
        assertEquals(new Subprocess(Outcome.EXITED, 3, "out\nerr\n"), Subprocess.runWithStderr(AMPLE, command));
    }

    @Test
    void outputLargerThanThePipeIsReadWhole() throws IOException {
        assertEquals(
                1_000_000,
                Subprocess.run(AMPLE, shell("head -c 1000000 /dev/zero"))
                        .output()
                        .length());
    }

    @Test
    void childThatKeepsThePipeOpenIsNotWaitedFor() throws IOException {
        Subprocess run = Subprocess.run(AMPLE, shell("sleep 600 & echo $!"));

        assertEquals(Outcome.EXITED, run.outcome());
        ProcessHandle.of(Long.parseLong(run.output().strip())).orElseThrow().destroy();
    }

    @Test
    void runThatDoesNotExitSaysWhy() throws IOException {
        assertEquals(
                Outcome.TIMED_OUT,
                Subprocess.run(Duration.ofMillis(50), shell("sleep 600")).outcome());
        assertEquals(
                Outcome.TOO_MUCH_OUTPUT, Subprocess.run(AMPLE, shell("yes")).outcome());
        assertEquals(
                Outcome.IO_FAILED,
                Subprocess.run(AMPLE, List.of("/no/such/program")).outcome());
    }

    private static List<String> shell(String script) {
        return List.of("/bin/sh", "-c", script);
    }
}
