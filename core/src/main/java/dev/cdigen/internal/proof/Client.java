package dev.cdigen.internal.proof;

import dev.cdigen.internal.host.Subprocess;
import java.io.IOException;
import java.util.List;

/** An engine's own command, as far as the proof needs it. */
interface Client {
    /** Returns what a user types before the options of a container, such as {@code docker run}. */
    String runCommand();

    /** Returns each way of asking this engine for the CDI device {@code KIND=NAME}, offered or not. */
    List<Request> requests(String kind, String name) throws IOException;

    /** Gives the engine the image. The result is that of the first command that needs the engine to answer. */
    Subprocess prepare() throws IOException;

    /** Runs the probe in a new container, and waits for it. */
    Subprocess run(String container, List<String> options) throws IOException;

    /** Removes what this run, or a killed one, put in the engine. Returns the names that it found, even if they went. */
    List<String> clear() throws IOException;
}
