package dev.cdigen.internal.setup;

import java.io.IOException;

/** Takes back a change after which an engine does not start. */
public interface Rollback {
    /** For a change that is not taken back, such as an undo. */
    Rollback NONE = engine -> Outcome.NOTHING_CHANGED;

    /** How much was taken back. */
    enum Outcome {
        NOTHING_CHANGED,
        CONFIG_RESTORED,
        SETUP_UNDONE
    }

    Outcome run(String engine) throws IOException;
}
