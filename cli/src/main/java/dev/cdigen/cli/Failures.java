package dev.cdigen.cli;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.util.Objects;

/** Turns exceptions into findings. */
final class Failures {
    private Failures() {}

    static Finding describe(IOException failure) {
        if (Thread.currentThread().isInterrupted()) {
            return Code.IO_FAILED.at("cdi", "interrupted", "run the command again to finish");
        }
        if (!(failure instanceof FileSystemException onFile) || onFile.getFile() == null) {
            return Code.IO_FAILED.at("cdi", String.valueOf(failure.getMessage()), "check the disk and its free space");
        }
        String file = onFile.getFile();
        if (failure instanceof NoSuchFileException) {
            return Code.IO_FAILED.at(file, "no such file or directory", "check the path");
        }
        if (failure instanceof AccessDeniedException) {
            return Code.IO_FAILED.at(
                    file, "permission denied", "run the command again with sudo, or as a user with access to it");
        }
        if (failure instanceof FileAlreadyExistsException) {
            return Code.IO_FAILED.at(file, "a file is where a directory is needed", "check the path");
        }
        return Code.IO_FAILED.at(
                file,
                Objects.requireNonNullElse(onFile.getReason(), "cannot be used"),
                "check the path and its file system");
    }

    /** Returns the refusal of something that {@code nvidia-ctk} has and cdigen does not. */
    static CdiException unsupported(String what, String instead) {
        return Code.UNSUPPORTED.refusal(what, "cdigen does not support this", instead);
    }

    static Finding unexpected(Throwable failure) {
        if (failure instanceof OutOfMemoryError) {
            return Code.LIMIT_EXCEEDED.at(
                    "cdi",
                    "the input does not fit in memory",
                    "check that it is the right file, or give Java a larger -Xmx");
        }
        StackTraceElement[] trace = failure.getStackTrace();
        return Code.INTERNAL_ERROR.at(
                trace.length == 0 ? "cdi" : trace[0].toString(),
                failure.toString(),
                "this is a fault in cdigen: please report it, with the command line");
    }
}
