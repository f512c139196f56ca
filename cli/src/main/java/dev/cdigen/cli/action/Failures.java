package dev.cdigen.cli.action;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Severity;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Objects;

/** Turns exceptions into findings. */
public final class Failures {
    private Failures() {}

    public static Finding describe(IOException failure) {
        if (!(failure instanceof FileSystemException onFile) || onFile.getFile() == null) {
            return io("cdi", String.valueOf(failure.getMessage()), "check the disk and its free space");
        }
        String file = onFile.getFile();
        if (failure instanceof NoSuchFileException) {
            return io(file, "no such file or directory", "check the path");
        }
        if (failure instanceof AccessDeniedException) {
            return io(file, "permission denied", "run as root, or as a user with access to it");
        }
        if (failure instanceof FileAlreadyExistsException) {
            return io(file, "a file is where a directory is needed", "check the path");
        }
        return io(
                file,
                Objects.requireNonNullElse(onFile.getReason(), "cannot be used"),
                "check the path and its file system");
    }

    /** Returns the refusal of something that {@code nvidia-ctk} has and cdigen does not. */
    public static CdiException unsupported(String what, String instead) {
        return new CdiException(
                List.of(new Finding("unsupported", Severity.ERROR, what, "cdigen does not support this", instead)));
    }

    static Finding unexpected(Throwable failure) {
        if (failure instanceof OutOfMemoryError) {
            return new Finding(
                    "limit-exceeded",
                    Severity.ERROR,
                    "cdi",
                    "the input does not fit in memory",
                    "check that it is the right file, or give Java a larger -Xmx");
        }
        StackTraceElement[] trace = failure.getStackTrace();
        return new Finding(
                "internal-error",
                Severity.ERROR,
                trace.length == 0 ? "cdi" : trace[0].toString(),
                failure.toString(),
                "this is a fault in cdigen: please report it, with the command line");
    }

    private static Finding io(String location, String message, String fix) {
        return new Finding("io-failed", Severity.ERROR, location, message, fix);
    }
}
