package dev.cdigen.internal.edit;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cdigen.internal.text.Text;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Set;

/** What a directory of {@link DirectoryWrites} holds under one name. */
public sealed interface DirectoryEntry {
    /** Returns whether {@code path} is this already. */
    boolean isAt(Path path) throws IOException;

    void createAt(Path path) throws IOException;

    private static void sync(Path file) throws IOException {
        try (FileChannel channel = FileChannel.open(file)) {
            channel.force(true);
        }
    }

    /**
     * A hard link to a file, or a copy where linking fails.
     *
     * @param source a regular file, and no symbolic link to one
     * @param copied whether to make a copy in any case
     */
    record HardLink(Path source, boolean copied) implements DirectoryEntry {
        public HardLink(Path source) {
            this(source, false);
        }

        @Override
        public boolean isAt(Path path) throws IOException {
            // A copy takes its source's time, which spares reading both.
            return Files.isRegularFile(path, LinkOption.NOFOLLOW_LINKS)
                    && Files.size(path) == Files.size(source)
                    && (Files.getLastModifiedTime(path).equals(Files.getLastModifiedTime(source))
                            || Files.mismatch(path, source) < 0);
        }

        @Override
        public void createAt(Path path) throws IOException {
            if (copied || !linkAt(path)) {
                Files.copy(source, path, StandardCopyOption.COPY_ATTRIBUTES);
                sync(path);
            }
        }

        private boolean linkAt(Path path) throws IOException {
            try {
                Files.createLink(path, source);
                return true;
            } catch (FileSystemException | UnsupportedOperationException otherFileSystemOrOwner) {
                return false;
            }
        }
    }

    /** A small file that everyone may read and, if it is a program, run. */
    final class Content implements DirectoryEntry {
        private final byte[] bytes;
        private final boolean program;

        public Content(byte[] bytes, boolean program) {
            this.bytes = bytes.clone();
            this.program = program;
        }

        /** Returns the kind and the bytes as text, for a digest of the directory. */
        public String fingerprint() {
            return program ? "program " + HexFormat.of().formatHex(bytes) : "text " + new String(bytes, UTF_8);
        }

        @Override
        public boolean isAt(Path path) throws IOException {
            return Files.isRegularFile(path, LinkOption.NOFOLLOW_LINKS)
                    && Files.getPosixFilePermissions(path).equals(mode())
                    && Files.size(path) == bytes.length
                    && Arrays.equals(Text.readBytes(path, path.toString()), bytes);
        }

        @Override
        public void createAt(Path path) throws IOException {
            Files.setPosixFilePermissions(Files.write(path, bytes), mode());
            sync(path);
            if (program && !Files.isExecutable(path)) {
                throw new FileSystemException(
                        path.toString(),
                        null,
                        "no program can run there, as it is mounted noexec; choose another prepared directory");
            }
        }

        private Set<PosixFilePermission> mode() {
            return PosixFilePermissions.fromString(program ? "rwxr-xr-x" : "rw-r--r--");
        }
    }

    /**
     * A symbolic link.
     *
     * @param target its text, which need lead nowhere on this machine
     */
    record SymbolicLink(String target) implements DirectoryEntry {
        @Override
        public boolean isAt(Path path) throws IOException {
            return Files.isSymbolicLink(path) && Files.readSymbolicLink(path).equals(targetFrom(path));
        }

        @Override
        public void createAt(Path path) throws IOException {
            Files.createSymbolicLink(path, targetFrom(path));
        }

        private Path targetFrom(Path path) {
            return path.getFileSystem().getPath(target);
        }
    }
}
