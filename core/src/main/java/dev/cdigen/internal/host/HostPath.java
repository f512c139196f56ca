package dev.cdigen.internal.host;

/** A path on a {@link Machine}. */
public final class HostPath extends AbsolutePath<HostPath> {
    public static final HostPath ROOT = new HostPath("/");
    public static final HostPath NIX_STORE = new HostPath("/nix/store");

    private HostPath(String normalised) {
        super(normalised);
    }

    /** Throws {@link IllegalArgumentException} if {@code path} is relative. */
    public static HostPath of(String path) {
        return new HostPath(normalise(path));
    }

    /** Returns whether this is a path of the Nix store, or lies below one. */
    public boolean isInNixStore() {
        return startsWith(NIX_STORE) && !equals(NIX_STORE);
    }

    @Override
    HostPath create(String normalised) {
        return new HostPath(normalised);
    }

    @Override
    HostPath self() {
        return this;
    }
}
