package dev.cdigen.internal.host;

import java.util.Optional;

/** What following a path came to. */
public sealed interface Lookup {
    /** The path leads to something. */
    record Found(Resolved resolved) implements Lookup {}

    /** The path would lead to {@code path}, which does not exist, or which a snapshot has not {@code recorded}. */
    record Absent(HostPath path, boolean recorded) implements Lookup {}

    /** The links lead in a circle, or there are more of them than Linux follows. */
    record Loop() implements Lookup {}

    default Optional<Resolved> found() {
        return this instanceof Found found ? Optional.of(found.resolved()) : Optional.empty();
    }
}
