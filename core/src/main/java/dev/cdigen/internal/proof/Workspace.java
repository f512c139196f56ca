package dev.cdigen.internal.proof;

import dev.cdigen.internal.edit.ScratchDirectory;
import dev.cdigen.internal.host.Subprocess;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * What the clients of one proof share.
 *
 * @param timeout for one container
 */
record Workspace(ScratchDirectory scratch, ProbeImage image, Duration timeout) {
    private static final Duration COMMAND_TIMEOUT = Duration.ofMinutes(1);

    /** Runs a command that starts a container. Each part is a word, or a list of words. */
    Subprocess runContainer(Object... parts) throws IOException {
        return Subprocess.runWithStderr(timeout, command(parts));
    }

    /** Runs any other command of an engine. */
    Subprocess run(Object... parts) throws IOException {
        return Subprocess.runWithStderr(COMMAND_TIMEOUT, command(parts));
    }

    /** Runs a command that prints a name on each line, and returns those that this run or a killed one gave. */
    List<String> leftovers(Object... parts) throws IOException {
        return run(parts)
                .output()
                .lines()
                .filter(name -> scratch.isOwnOrAbandoned(name.substring(name.lastIndexOf('/') + 1)))
                .toList();
    }

    List<String> environmentOptions() {
        return image.variables().stream().map(variable -> "--env=" + variable).toList();
    }

    /** A client that is killed leaves its temporary files, so they go in the scratch directory. */
    private List<String> command(Object... parts) {
        List<String> words = new ArrayList<>(List.of("/usr/bin/env", "TMPDIR=" + scratch.path()));
        for (Object part : parts) {
            (part instanceof List<?> list ? list : List.of(part)).forEach(word -> words.add(word.toString()));
        }
        return words;
    }
}
