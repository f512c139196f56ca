package dev.cdigen;

import dev.cdigen.finding.Code;
import dev.cdigen.internal.text.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Keeps a slip of one word, {@code scan} for {@code generate} or the reverse, from destroying the other's file. */
final class OutputGuard {
    private OutputGuard() {}

    static void requireNoSnapshot(Path file) throws IOException {
        refuseIfItHolds(file, "\"cdigen-snapshot\"", "a snapshot, and a spec");
    }

    static void requireNoSpec(Path file) throws IOException {
        refuseIfItHolds(file, "cdiVersion", "a CDI spec, and a snapshot");
    }

    private static void refuseIfItHolds(Path file, String mark, String kinds) throws IOException {
        if (Files.isRegularFile(file) && Text.read(file).contains(mark)) {
            throw Code.OPTION_INVALID.refusal(
                    file, "this is " + kinds + " would replace it", "write to another file, or delete this one first");
        }
    }
}
