package dev.cdigen.cli;

import dev.cdigen.testing.Exec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Runs a command under strace, which disturbs its calls of fsync(2). */
final class Syncs {
    private static final String TERMINATE_WHEN_HELD =
            "|while read -r thread call; do case $call in *DELAYED*) kill -TERM $thread; esac; done";

    private Syncs() {}

    /** Runs the command with a fault in the form of strace's {@code --inject}, such as {@code error=ENOSPC:when=2}. */
    static Exec inject(String fault, List<String> command) throws IOException {
        return strace("/dev/null", fault, command);
    }

    /**
     * Holds the writing thread at a sync, and sends SIGTERM to its process meanwhile. strace's own {@code signal=} goes to
     * the held thread, so it would arrive only after the delay, and race with the remaining writes.
     */
    static Exec terminateAt(int sync, List<String> command) throws IOException {
        return strace(TERMINATE_WHEN_HELD, "delay_exit=3s:when=" + sync, command);
    }

    private static Exec strace(String output, String fault, List<String> command) throws IOException {
        List<String> line = new ArrayList<>(
                List.of("strace", "-f", "-o", output, "-e", "trace=fsync", "-e", "inject=fsync:" + fault));
        line.addAll(command);
        return Exec.run(new ProcessBuilder(line));
    }
}
