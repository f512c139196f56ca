package dev.cdigen.internal.bundle;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cdigen.internal.host.ContainerPath;
import dev.cdigen.internal.host.HostPath;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * One entry of a bundle.
 *
 * @param path where the node gets it
 * @param mode the permission bits
 * @param content what it is
 */
public record Member(ContainerPath path, int mode, Content content) {
    public sealed interface Content {}

    /** The bytes of the host's file {@code source}, which this process reads at {@code local}. */
    record Copy(HostPath source, Path local) implements Content {}

    record Written(ByteBuffer bytes) implements Content {}

    /** A symbolic link with the target {@code text}, which is meant to lead to {@code next}. */
    record Link(String text, ContainerPath next) implements Content {}

    record Directory() implements Content {}

    public static Member written(ContainerPath path, int mode, String text) {
        return written(path, mode, text.getBytes(UTF_8));
    }

    static Member written(ContainerPath path, int mode, byte[] bytes) {
        return new Member(path, mode, new Written(ByteBuffer.wrap(bytes)));
    }

    /** Copies a file of this machine, which need not be the host that the driver comes from. */
    public static Member copy(ContainerPath path, Path local) throws IOException {
        int mode = (int) Files.getAttribute(local, "unix:mode") & 0777;
        return new Member(
                path, mode, new Copy(HostPath.of(local.toAbsolutePath().toString()), local));
    }

    static Member link(ContainerPath path, String text) {
        return new Member(path, 0777, new Link(text, path.parent().resolve(text)));
    }

    Member at(ContainerPath other) {
        return new Member(other, mode, content);
    }

    boolean isPrivate() {
        return (mode & 04) == 0;
    }
}
