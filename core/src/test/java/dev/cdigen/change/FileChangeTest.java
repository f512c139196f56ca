package dev.cdigen.change;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.finding.CdiException;
import dev.cdigen.internal.edit.Replacement;
import dev.cdigen.internal.edit.Transaction;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileChangeTest {
    @TempDir
    Path directory;

    private static String mode(Path file) throws IOException {
        return PosixFilePermissions.toString(Files.getPosixFilePermissions(file));
    }

    private List<String> names() throws IOException {
        try (Stream<Path> files = Files.list(directory)) {
            return files.map(file -> file.getFileName().toString()).sorted().toList();
        }
    }

    @Test
    void planningWritesNothingAndApplyingCreatesReadableParents() throws IOException {
        Path file = directory.resolve("a/b/spec.json");
        FileChange change = FileChange.plan(file, "é\n");
        assertTrue(change.isNeeded());
        assertEquals(List.of(), names());

        change.apply();

        assertEquals("é\n", Files.readString(file));
        assertEquals(List.of("rw-r--r--", "rwxr-xr-x"), List.of(mode(file), mode(file.getParent())));
    }

    @Test
    void equalBytesAreNotRewritten() throws IOException {
        Path file = Files.writeString(directory.resolve("file"), "same");
        Object inode = Files.getAttribute(file, "unix:ino");
        FileChange change = FileChange.plan(file, "same");
        change.apply();
        assertFalse(change.isNeeded());
        assertEquals("", change.diff());
        assertEquals(inode, Files.getAttribute(file, "unix:ino"));
    }

    @Test
    void aFileKeepsItsModeAndTheLinksToIt() throws IOException {
        Path file = Files.writeString(directory.resolve("file"), "old");
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-r-----"));
        Path link = Files.createSymbolicLink(directory.resolve("link"), Path.of("file"));

        FileChange.plan(link, "new").apply();

        assertTrue(Files.isSymbolicLink(link));
        assertEquals(List.of("new", "rw-r-----"), List.of(Files.readString(file), mode(file)));
        assertEquals(List.of("file", "link"), names());
    }

    @Test
    void aFileWithAHardLinkIsRefused() throws IOException {
        Path file = Files.writeString(directory.resolve("file"), "old");
        Files.createLink(directory.resolve("twin"), file);

        CdiException refusal = assertThrows(CdiException.class, () -> FileChange.plan(file, "new"));

        assertEquals(
                "it has hard links, which would keep the old content",
                refusal.findings().get(0).message());
    }

    @Test
    void textFromAPrivateFileStaysPrivate() throws IOException {
        Path source = Files.writeString(directory.resolve("source"), "hunter2");
        Files.setPosixFilePermissions(source, PosixFilePermissions.fromString("rw-r-----"));
        Path output = Files.writeString(directory.resolve("output"), "old");

        for (Path target : List.of(output, source)) {
            FileChange change = FileChange.plan(target, "hunter2, moved", source);
            change.apply();
            assertFalse(change.diff().contains("hunter2"), change.diff());
        }

        assertEquals(List.of("rw-------", "rw-r-----"), List.of(mode(output), mode(source)));
    }

    @Test
    void aDirectoryIsRefused() {
        CdiException refusal = assertThrows(CdiException.class, () -> FileChange.plan(directory, ""));
        assertEquals("not a regular file", refusal.findings().get(0).message());
    }

    @Test
    void aFailureIsReportedUnderTheFilesShownName() throws IOException {
        Path blocked = Files.writeString(directory.resolve("file"), "").resolve("child");
        FileChange change = Transaction.of(Replacement.of(blocked, "/etc/child", null, "text"));
        assertEquals(
                "/etc/child",
                assertThrows(FileAlreadyExistsException.class, change::apply).getFile());
    }

    @Test
    void aNameAsLongAsNamesCanBeStillHasRoomForItsLock() throws IOException {
        String name = "n".repeat(255);
        FileChange.plan(directory.resolve(name), "text").apply();
        assertEquals(List.of(name), names());
    }

    @Test
    void anOwnerOnlyFileIsNarrowedEvenIfItWasWider() throws IOException {
        Path file = directory.resolve("file");
        FileChange.plan(file, "old").apply();
        Transaction.of(Replacement.of(file, "file", "old", "new").ownerOnly()).apply();
        assertEquals("rw-------", mode(file));
    }
}
