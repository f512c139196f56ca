package dev.cdigen.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What {@code cdi doctor --run} refuses. {@link ProofIT} has what it does. */
class ProofCommandTest {
    @TempDir
    Path root;

    @Test
    void startsNoContainerForAnotherMachine() {
        assertEquals(new Run(1, "", """
                        --root: error: containers can be started only on this machine, with the specs that its \
                        engines read; leave this option out [option-invalid]
                        """), Run.cdi("doctor", "--run", "--root", root));
    }

    @Test
    void timeoutNeedsRunAndAtLeastASecond() {
        assertEquals(2, Run.cdi("doctor", "--root", root, "--run-timeout", "5").exitCode());
        assertEquals(
                2,
                Run.cdi("doctor", "--root", root, "--run", "--run-timeout", "0").exitCode());
    }
}
