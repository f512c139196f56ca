package dev.cdigen.internal.edit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.change.FileChange;
import dev.cdigen.finding.Code;
import dev.cdigen.host.Host;
import dev.cdigen.internal.edit.DirectoryEntry.HardLink;
import dev.cdigen.internal.edit.DirectoryEntry.SymbolicLink;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.host.Tree;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TransactionTest {
    @TempDir
    Path root;

    private Path library;

    @BeforeEach
    void layOut() throws IOException {
        library = Files.writeString(root.resolve("libcuda.so.580"), "driver");
        Files.writeString(root.resolve("spec"), "old\n");
        Files.setPosixFilePermissions(
                Files.writeString(root.resolve("secret"), "mine\n"), PosixFilePermissions.fromString("rw-------"));
        Path old = Files.createDirectories(root.resolve("state/old"));
        Files.createSymbolicLink(old.resolve("out"), root);
    }

    private Write directory(Path source) throws IOException {
        return DirectoryWrites.creation(
                root.resolve("state/new"),
                "new",
                Map.of(
                        "lib/libcuda.so.580",
                        new HardLink(source),
                        "lib/libcuda.so.1",
                        new SymbolicLink("libcuda.so.580")));
    }

    private List<Write> everyKind() throws IOException {
        return List.of(
                directory(library),
                DirectoryWrites.creation(
                        root.resolve("bin"),
                        "hook",
                        Map.of("hook", new DirectoryEntry.Content("ELF".getBytes(UTF_8), true))),
                Replacement.plan(root.resolve("spec"), "spec", "new\n"),
                Replacement.plan(root.resolve("secret"), "secret", null),
                DirectoryWrites.removal(root.resolve("state/old"), "old", () -> false));
    }

    /** Returns each entry's target, or else its mode and text. */
    private Map<String, String> everything() throws IOException {
        Map<String, String> all = new TreeMap<>();
        try (Stream<Path> tree = Files.walk(root)) {
            for (Path path : tree.skip(1).toList()) {
                all.put(root.relativize(path).toString(), describe(path));
            }
        }
        return all;
    }

    private static String describe(Path path) throws IOException {
        if (Files.isSymbolicLink(path)) {
            return "-> " + Files.readSymbolicLink(path);
        }
        return PosixFilePermissions.toString(Files.getPosixFilePermissions(path))
                + (Files.isDirectory(path) ? "" : " " + Files.readString(path));
    }

    @Test
    void everyKindOfWriteIsShownMadeAndThenNotNeeded() throws IOException {
        Transaction transaction = Transaction.of("spec", everyKind());
        assertEquals(
                List.of(
                        "+a directory with files: 1, symbolic links: 1",
                        "+a directory with files: 1, symbolic links: 0",
                        "-old",
                        "+new",
                        "-(hidden)",
                        "-a directory that is no longer used"),
                transaction
                        .diff()
                        .lines()
                        .filter(line -> line.matches("[-+][\\w(].*"))
                        .toList());

        transaction.parts().get(0).apply();

        Map<String, String> all = everything();
        assertEquals(
                "bin bin/hook libcuda.so.580 spec state state/new state/new/lib state/new/lib/libcuda.so.1"
                        + " state/new/lib/libcuda.so.580",
                String.join(" ", all.keySet()));
        assertEquals(
                List.of("rwxr-xr-x ELF", "rwxr-xr-x"),
                List.of(describe(root.resolve("bin/hook")), describe(root.resolve("state/new"))));
        assertTrue(Files.isSameFile(library, root.resolve("state/new/lib/libcuda.so.1")));
        FileChange again = Transaction.of("spec", everyKind());
        assertFalse(again.isNeeded());
        assertEquals("", again.diff());
    }

    @Test
    void aFailureTakesBackEveryKindWithItsMode() throws IOException {
        Map<String, String> before = everything();
        List<Write> writes = new ArrayList<>(everyKind());
        writes.add(DirectoryWrites.creation(
                root.resolve("state/last"), "last", Map.of("a", new HardLink(root.resolve("gone")))));

        assertThrows(IOException.class, Transaction.of("spec", writes)::apply);

        assertEquals(before, everything());
    }

    /** Only some writes fail by themselves in an interrupted thread, and none follows the last. */
    @Test
    void anInterruptionAfterAnyWriteTakesAllBack() throws IOException {
        Map<String, String> before = everything();
        for (int earlierWrites = 0; earlierWrites <= everyKind().size(); earlierWrites++) {
            List<Write> writes = new ArrayList<>(everyKind());
            writes.add(earlierWrites, new Step(library, library, "signal", "", "sent", () -> {
                Thread.currentThread().interrupt();
                return () -> {};
            }));

            IOException failure = assertThrows(IOException.class, Transaction.of("spec", writes)::apply);

            assertTrue(Thread.interrupted());
            assertTrue(failure.getMessage().endsWith(": interrupted"), failure.getMessage());
            assertEquals(before, everything(), "after " + earlierWrites);
        }
    }

    /** Setup plans again after this exception, and after no other. */
    @Test
    void aDirectoryThatVanishesDuringThePlanningIsNoSuchFile() throws Exception {
        FutureTask<Void> otherRun = new FutureTask<>(() -> {
            for (int round = 0; round < 300; round++) {
                Files.createDirectories(root.resolve("state/new/a/b/c/d/e/f"));
                Directories.deleteTree(root.resolve("state/new"));
            }
            return null;
        });
        Set<Class<?>> failures = new HashSet<>();

        new Thread(otherRun).start();
        while (!otherRun.isDone()) {
            try {
                directory(library);
            } catch (IOException | UncheckedIOException e) {
                failures.add(e.getClass());
            }
        }

        otherRun.get();
        assertTrue(Set.of(NoSuchFileException.class).containsAll(failures), failures.toString());
    }

    @Test
    void aFileOnAnotherFileSystemIsCopied() throws IOException {
        Path elsewhere = Files.createTempFile(Path.of("/dev/shm"), "libcuda", "");
        try {
            Transaction.of(directory(Files.writeString(elsewhere, "far"))).apply();

            assertEquals("far", Files.readString(root.resolve("state/new/lib/libcuda.so.1")));
            assertFalse(directory(elsewhere).isNeeded());
        } finally {
            Files.delete(elsewhere);
        }
    }

    @Test
    void aDamagedDirectoryIsRepairedWhereItStands() throws IOException {
        Transaction.of(directory(library)).apply();
        Map<String, String> whole = everything();
        Path mounted = root.resolve("state/new/lib");
        Object inode = Files.getAttribute(mounted, "unix:ino");
        Files.delete(mounted.resolve("libcuda.so.580"));

        Transaction.of(directory(library)).apply();

        assertEquals(whole, everything());
        assertEquals(inode, Files.getAttribute(mounted, "unix:ino"));
    }

    @Test
    void aKilledRunsFilesAreClearedEvenIfNothingIsLeftToWrite() throws IOException {
        Transaction.of("spec", everyKind()).apply();
        Map<String, String> clean = everything();
        Files.createFile(root.resolve("spec.cdigen-lock"));
        Files.createFile(root.resolve(".cdigen-" + Integer.toHexString("spec".hashCode()) + "-1.tmp"));
        Files.createDirectories(
                root.resolve("state/.cdigen-" + Integer.toHexString("directories".hashCode()) + "-1.tmp/content"));

        Transaction.of("spec", everyKind()).apply();

        assertEquals(clean, everything());
    }

    @Test
    void joinedTransactionsKeepAJournalEachAndUndoEveryByte() throws IOException {
        Map<String, String> before = everything();
        recording("/spec").then(recording("/etc/a/unit")).apply();
        assertEquals("edited", Files.readString(root.resolve("etc/a/unit")));

        undoing("/etc/a/unit").then(undoing("/spec")).apply();

        assertEquals(before, everything());
    }

    private Edits edits(String file) {
        return new Edits(
                new Tree(Machine.of(Host.under(root))),
                HostPath.of(file),
                Code.ENGINE_EDIT_REFUSED,
                Code.UNDO_EDIT_KEPT);
    }

    private Transaction recording(String file) throws IOException {
        Edits edits = edits(file);
        edits.put(HostPath.of(file), "edited");
        return edits.recorded().transaction();
    }

    private Transaction undoing(String file) throws IOException {
        return edits(file).undone().transaction();
    }
}
