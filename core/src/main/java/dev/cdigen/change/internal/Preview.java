package dev.cdigen.change.internal;

import dev.cdigen.change.FileChange;

/** A change that can be inspected, but that only the plan it belongs to may apply. */
public final class Preview implements FileChange {
    private final FileChange change;

    public Preview(FileChange change) {
        this.change = change;
    }

    @Override
    public String name() {
        return change.name();
    }

    @Override
    public boolean isNeeded() {
        return change.isNeeded();
    }

    @Override
    public String diff() {
        return change.diff();
    }

    @Override
    public void apply() {
        throw new UnsupportedOperationException(
                "apply the plan that " + name() + " belongs to, so that it can be undone");
    }
}
