package dev.cdigen.internal.edit;

import dev.cdigen.finding.Code;
import dev.cdigen.internal.text.Text;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A private directory of the local host, from which programs can run, and which lasts as long as one piece of work. Its
 * name has the process ID, so that a later run can tell what a killed one left.
 */
public final class ScratchDirectory {
    /** A hardened host mounts the first two {@code noexec}. */
    private static final List<String> PARENTS = List.of("/var/tmp", "/tmp", "/var/lib", "/run");

    /** The work may have to wait for other programs to clean up, such as an engine on a busy host. */
    private static final Duration STOP_TIMEOUT = Duration.ofMinutes(1);

    /**
     * What is done with the directory.
     *
     * @param <T> its result
     */
    public interface Work<T> {
        T run(ScratchDirectory directory) throws IOException;
    }

    private final String prefix;
    private final Path path;

    private ScratchDirectory(String prefix, Path path) {
        this.prefix = prefix;
        this.path = path;
    }

    /**
     * Does the work, and then deletes the directory and those that killed runs left. SIGTERM and Ctrl-C interrupt the
     * work, and the JVM waits for it to end.
     */
    public static <T> T during(String prefix, Work<T> work) throws IOException {
        return OrderlyStop.during(STOP_TIMEOUT, () -> {
            ScratchDirectory directory = create(prefix);
            try {
                return work.run(directory);
            } finally {
                OrderlyStop.finish(directory::deleteWithAbandoned);
            }
        });
    }

    private static ScratchDirectory create(String prefix) throws IOException {
        for (String parent : PARENTS) {
            Optional<Path> created = createIn(Path.of(parent), prefix);
            if (created.isPresent()) {
                ScratchDirectory directory = new ScratchDirectory(prefix, created.get());
                if (directory.canRunPrograms()) {
                    return directory;
                }
                Directories.deleteTree(created.get());
            }
        }
        throw Code.IO_FAILED.refusal(
                PARENTS.get(0),
                "each of " + String.join(", ", PARENTS) + " is read-only, full or mounted noexec",
                "make room in one, or run as root");
    }

    private static Optional<Path> createIn(Path parent, String prefix) throws IOException {
        try {
            return Optional.of(Files.createTempDirectory(
                    parent, prefix + "-" + ProcessHandle.current().pid() + "-"));
        } catch (FileSystemException unwritable) {
            return Optional.empty();
        }
    }

    private boolean canRunPrograms() {
        try {
            return Files.isExecutable(write("executable", new byte[0]));
        } catch (IOException full) {
            return false;
        }
    }

    public Path path() {
        return path;
    }

    /** Returns its name, which is unique, and can start the names of whatever else the work creates. */
    public String name() {
        return String.valueOf(path.getFileName());
    }

    /** Writes an executable file at a relative path, creating its directories. */
    public Path write(String relative, byte[] content) throws IOException {
        Path file = path.resolve(relative);
        Directories.create(Directories.parentOf(file));
        return Files.setPosixFilePermissions(Files.write(file, content), PosixFilePermissions.fromString("rwxr-xr-x"));
    }

    /** Returns whether {@code name} is this directory's, or that of a run which has ended, perhaps with {@code -N} added. */
    public boolean isOwnOrAbandoned(String name) {
        Matcher parts = Pattern.compile("(" + Pattern.quote(prefix) + "-(\\d{1,9})-\\d+)(-\\d+)?")
                .matcher(name);
        return parts.matches()
                && (parts.group(1).equals(name())
                        || ProcessHandle.of(Long.parseLong(parts.group(2))).isEmpty());
    }

    private void deleteWithAbandoned() throws IOException {
        Object owner = Files.getAttribute(path, "unix:uid");
        String mounts = Text.read(Path.of("/proc/self/mountinfo"));
        for (String parent : PARENTS) {
            for (Path found : Directories.deletableMatches(Path.of(parent), prefix + "-*")) {
                String name = String.valueOf(found.getFileName());
                // A mount that a container left below it may hold the host's own files.
                if (isOwnOrAbandoned(name)
                        && owner.equals(Files.getAttribute(found, "unix:uid", LinkOption.NOFOLLOW_LINKS))
                        && !mounts.contains(name)) {
                    Directories.deleteTree(found);
                }
            }
        }
    }
}
