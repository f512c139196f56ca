package dev.cdigen.internal.edit;

import dev.cdigen.change.FileChange;
import java.io.IOException;

/**
 * One write of a plan, as callers see it.
 *
 * @param write what it shows
 * @param plan what applying it carries out
 */
public record Part(Write write, Whole plan) implements FileChange {
    /** The whole that a part belongs to. */
    public interface Whole {
        void apply() throws IOException;
    }

    @Override
    public String name() {
        return write.name();
    }

    @Override
    public boolean isNeeded() {
        return write.isNeeded();
    }

    @Override
    public boolean removes() {
        return write.removes();
    }

    @Override
    public String diff() {
        return write.diff();
    }

    @Override
    public void apply() throws IOException {
        plan.apply();
    }

    /** Returns the name alone, since the write holds the file's whole text, which may have secrets. */
    @Override
    public String toString() {
        return name();
    }
}
