package dev.cdigen.host.internal;

/** A path as a container sees it. */
public final class ContainerPath extends AbsolutePath<ContainerPath> {
    private ContainerPath(String normalised) {
        super(normalised);
    }

    /** Throws {@link IllegalArgumentException} if {@code path} is relative. */
    public static ContainerPath of(String path) {
        return new ContainerPath(normalise(path));
    }

    @Override
    ContainerPath create(String normalised) {
        return new ContainerPath(normalised);
    }
}
