package dev.cdigen.internal.proof;

import dev.cdigen.internal.host.Subprocess;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** What a run of the probe printed. Its own lines are marked, as {@code probe.c} writes them; the rest are the engine's. */
record ProbeReport(Subprocess run) {
    private static final String MARK = "probe: ";

    /** Matches Docker's pointer to its help, and podman's log lines below the level of an error. */
    private static final String NOISE = ".*run --help'.*|time=\\S+ level=(info|warning) .*";

    private static final int MAX_MESSAGE_LENGTH = 1500;

    boolean started() {
        return !values("started").isEmpty();
    }

    boolean passed() {
        return run.succeeded() && !values("done").isEmpty();
    }

    boolean timedOut() {
        return run.outcome() == Subprocess.Outcome.TIMED_OUT;
    }

    String cudaVersion() {
        return String.join("", values("cuda "));
    }

    List<String> gpus() {
        return values("gpu ");
    }

    /** Returns how loading or calling the driver failed, if it did. */
    Optional<String> driverFailure() {
        return values("failed ").stream().findFirst();
    }

    /** Returns why the run failed, in the words of the probe and the engine, on one line. */
    String message() {
        String said = run.output()
                .lines()
                .map(line ->
                        line.startsWith(MARK + "failed ") ? "the container " + line.substring(MARK.length()) : line)
                .filter(line -> !line.isBlank() && !line.startsWith(MARK) && !line.matches(NOISE))
                .map(String::strip)
                .collect(Collectors.joining(" "));
        if (said.isEmpty()) {
            return "it ended with status " + run.exitStatus() + " and no message";
        }
        // An engine gives the root cause last.
        return said.length() > MAX_MESSAGE_LENGTH ? "..." + said.substring(said.length() - MAX_MESSAGE_LENGTH) : said;
    }

    private List<String> values(String key) {
        return run.output()
                .lines()
                .filter(line -> line.startsWith(MARK + key))
                .map(line -> line.substring((MARK + key).length()))
                .toList();
    }
}
