package dev.cdigen.internal.host;

/** A path as a container sees it. */
public final class ContainerPath extends AbsolutePath<ContainerPath> {
    private ContainerPath(String normalised) {
        super(normalised);
    }

    /** Throws {@link IllegalArgumentException} if {@code path} is relative. */
    public static ContainerPath of(String path) {
        return new ContainerPath(normalise(path));
    }

    /** Returns the path that is spelled as the host's. */
    public static ContainerPath like(HostPath path) {
        return new ContainerPath(path.toString());
    }

    @Override
    ContainerPath create(String normalised) {
        return new ContainerPath(normalised);
    }

    @Override
    ContainerPath self() {
        return this;
    }
}
