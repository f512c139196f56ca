package dev.cdigen.change.internal;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/** What a {@link NewDirectory} holds under one name. */
public sealed interface DirectoryEntry {
    /** Returns whether {@code path} is this already. */
    boolean isAt(Path path) throws IOException;

    void createAt(Path path) throws IOException;

    /**
     * A hard link to a file, or a copy where linking fails.
     *
     * @param source a regular file, and no symbolic link to one
     */
    record HardLink(Path source) implements DirectoryEntry {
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
            try {
                Files.createLink(path, source);
            } catch (FileSystemException | UnsupportedOperationException otherFileSystemOrOwner) {
                Files.copy(source, path, StandardCopyOption.COPY_ATTRIBUTES);
                try (FileChannel copy = FileChannel.open(path)) {
                    copy.force(true);
                }
            }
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
