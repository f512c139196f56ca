package dev.cdigen.change.internal;

import static java.util.Objects.requireNonNull;

import dev.cdigen.finding.Code;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** Lets one thread of one process work at a time. The file exists only while it is held, or after a kill. */
public final class LockFile {
    /** The kernel's locks belong to a process, so they do not keep its threads apart. */
    private static final ReentrantLock THIS_PROCESS = new ReentrantLock();

    private static final Set<OpenOption> OPEN =
            Set.of(StandardOpenOption.CREATE, StandardOpenOption.WRITE, LinkOption.NOFOLLOW_LINKS);

    /**
     * What is done under the lock.
     *
     * @param <T> its result
     */
    public interface Work<T> {
        T run() throws IOException;
    }

    private LockFile() {}

    /** Waits for {@code file}, does the work and deletes the file. A failure to lock is reported for {@code name}. */
    @SuppressWarnings("try") // The first channel is there for its lock alone.
    public static <T> T holding(Path file, String name, Work<T> work) throws IOException {
        // Opening a FIFO blocks.
        if (isSpecial(file)) {
            throw Code.IO_FAILED.refusal(
                    name, "its lock, " + file.getFileName() + ", is not a regular file", "delete that");
        }
        THIS_PROCESS.lock();
        try {
            while (true) {
                try (FileChannel locked = lock(file, name);
                        FileChannel current = reopen(file)) {
                    if (current != null && isHeld(current, file)) {
                        try {
                            return work.run();
                        } finally {
                            Files.deleteIfExists(file);
                        }
                    }
                }
            }
        } finally {
            THIS_PROCESS.unlock();
        }
    }

    /** Asks once, since another run may create or delete the file at any moment. */
    private static boolean isSpecial(Path file) {
        try {
            return Files.readAttributes(file, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS)
                    .isOther();
        } catch (IOException absentOrReportedOnOpening) {
            return false;
        }
    }

    private static FileChannel lock(Path file, String name) throws IOException {
        try {
            AtomicFile.createDirectories(requireNonNull(file.toAbsolutePath().getParent()));
            FileChannel channel = FileChannel.open(
                    file, OPEN, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
            try {
                channel.lock();
                return channel;
            } catch (IOException e) {
                channel.close();
                throw e;
            }
        } catch (IOException e) {
            throw AtomicFile.failureOf(name, e);
        }
    }

    /** The result stays open to the end, since closing any channel to a file gives up the process's lock on it. */
    private static @Nullable FileChannel reopen(Path file) throws IOException {
        try {
            return FileChannel.open(file, StandardOpenOption.WRITE);
        } catch (NoSuchFileException deletedByLastHolder) {
            return null;
        }
    }

    /**
     * Returns whether this process holds the file that is now at the path. The last holder may have deleted the one
     * that it waited for. The JVM knows files by inode and refuses to lock one twice, which tells the two apart.
     */
    private static boolean isHeld(FileChannel current, Path file) throws IOException {
        if (!file.getFileSystem().equals(FileSystems.getDefault())) {
            return true; // No other process sees it.
        }
        try {
            current.tryLock();
            return false;
        } catch (OverlappingFileLockException same) {
            return true;
        }
    }
}
