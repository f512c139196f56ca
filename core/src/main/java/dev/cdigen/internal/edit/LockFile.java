package dev.cdigen.internal.edit;

import dev.cdigen.finding.Code;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** Lets one thread of one process work at a time. The file exists only while it is held, or after a kill. */
public final class LockFile {
    static final String SUFFIX = ".cdigen-lock";

    /** The kernel's locks belong to a process, so they do not keep its threads apart. */
    private static final ReentrantLock THIS_PROCESS = new ReentrantLock();

    /** In characters of up to four bytes, so that the lock's own name fits. Longer names may share a lock. */
    private static final int MAX_NAME_LENGTH = 60;

    private static final int MAX_ATTEMPTS = 10;

    private static final Set<OpenOption> OPEN =
            Set.of(StandardOpenOption.CREATE, StandardOpenOption.WRITE, LinkOption.NOFOLLOW_LINKS);

    private final Path file;
    private final String name;

    private LockFile(Path file, String name) {
        this.file = file;
        this.name = name;
    }

    /** Returns the lock for {@code subject}. A failure to take it is reported for {@code name}. */
    public static LockFile beside(Path subject, String name) {
        int[] start = String.valueOf(subject.getFileName())
                .codePoints()
                .limit(MAX_NAME_LENGTH)
                .toArray();
        return new LockFile(subject.toAbsolutePath().resolveSibling(new String(start, 0, start.length) + SUFFIX), name);
    }

    /** Waits for each lock, in an order that all processes share, does the work and deletes the files. */
    static <T> T holding(List<LockFile> locks, Work<T> work) throws IOException {
        NavigableMap<Path, LockFile> ordered = new TreeMap<>();
        locks.forEach(lock -> ordered.putIfAbsent(lock.file, lock));
        Work<T> locked = work;
        for (LockFile lock : ordered.descendingMap().values()) {
            Work<T> inner = locked;
            locked = () -> lock.holding(inner);
        }
        return locked.run();
    }

    /** Returns whether the file is there for this user to take: a run is at work, or was killed. */
    boolean isPresent() {
        return Files.isRegularFile(file) && Files.isWritable(file);
    }

    @SuppressWarnings("try") // The first channel is there for its lock alone.
    private <T> T holding(Work<T> work) throws IOException {
        // Opening a FIFO blocks.
        if (isSpecial()) {
            throw Code.IO_FAILED.refusal(
                    name, "its lock, " + file.getFileName() + ", is not a regular file", "delete that");
        }
        THIS_PROCESS.lock();
        try {
            while (true) {
                try (FileChannel locked = lock();
                        FileChannel current = reopen()) {
                    if (current != null && isHeld(current)) {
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
    private boolean isSpecial() {
        try {
            return Files.readAttributes(file, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS)
                    .isOther();
        } catch (IOException absentOrReportedOnOpening) {
            return false;
        }
    }

    private FileChannel lock() throws IOException {
        try {
            FileChannel channel = open();
            try {
                // Only waiting can be interrupted, and then the file is the holder's to delete.
                if (channel.tryLock() == null) {
                    channel.lock();
                }
                return channel;
            } catch (IOException e) {
                channel.close();
                throw e;
            }
        } catch (IOException e) {
            throw AtomicFile.failureOf(name, e);
        }
    }

    /** Opens the file, creating it and its directory. A run that is ending may delete the empty directory in between. */
    private FileChannel open() throws IOException {
        for (int attempt = 1; ; attempt++) {
            try {
                Directories.create(Directories.parentOf(file));
                return FileChannel.open(
                        file,
                        OPEN,
                        PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(AtomicFile.OWNER_ONLY)));
            } catch (NoSuchFileException | FileAlreadyExistsException directoryDeleted) {
                if (attempt == MAX_ATTEMPTS) {
                    throw directoryDeleted;
                }
            }
        }
    }

    /** Returns whether this lock's file lies below {@code directory}. */
    boolean isBelow(Path directory) {
        return file.startsWith(directory.toAbsolutePath());
    }

    /** The result stays open to the end, since closing any channel to a file gives up the process's lock on it. */
    private @Nullable FileChannel reopen() throws IOException {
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
    private boolean isHeld(FileChannel current) throws IOException {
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
