package dev.cdigen.internal.edit;

import dev.cdigen.internal.host.HostPath;
import java.util.Optional;

/**
 * One change to one text file of a host, as an undo record keeps it.
 *
 * @param file the file, by the name that the planner knew
 * @param kind the label of its {@link FileKind}, or in setup's record the name of the engine
 * @param before its text; nothing if there was no file
 * @param after its new text; nothing if it is deleted
 */
public record TextEdit(HostPath file, String kind, Optional<String> before, Optional<String> after) {
    public boolean isChange() {
        return !before.equals(after);
    }
}
