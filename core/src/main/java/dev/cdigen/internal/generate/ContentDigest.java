package dev.cdigen.internal.generate;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cdigen.internal.edit.DirectoryEntry;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Map;
import java.util.SortedMap;
import java.util.UUID;
import java.util.zip.CRC32C;

/** Digests a prepared directory, file contents included, because a Jetson upgrade changes no file name. */
final class ContentDigest {
    /** In hexadecimal digits. */
    static final int LENGTH = 16;

    private static final int BUFFER_BYTES = 1 << 18;

    private final ByteBuffer buffer = ByteBuffer.allocateDirect(BUFFER_BYTES);

    private ContentDigest() {}

    static String of(SortedMap<String, DirectoryEntry> entries) throws IOException {
        ContentDigest digest = new ContentDigest();
        StringBuilder listing = new StringBuilder();
        for (Map.Entry<String, DirectoryEntry> entry : entries.entrySet()) {
            listing.append(entry.getKey())
                    .append('\0')
                    .append(digest.describe(entry.getValue()))
                    .append('\0');
        }
        return UUID.nameUUIDFromBytes(listing.toString().getBytes(UTF_8))
                .toString()
                .replace("-", "")
                .substring(0, LENGTH);
    }

    private String describe(DirectoryEntry entry) throws IOException {
        if (entry instanceof DirectoryEntry.Content content) {
            return content.fingerprint();
        }
        return entry instanceof DirectoryEntry.HardLink file
                ? "file " + checksum(file.source())
                : "link " + ((DirectoryEntry.SymbolicLink) entry).target();
    }

    /**
     * Returns a file's size and CRC32C. A driver is most of a gigabyte, so speed matters; only root picks the files, so
     * the sum need not be cryptographic.
     */
    private String checksum(Path file) throws IOException {
        CRC32C sum = new CRC32C();
        try (FileChannel channel = FileChannel.open(file)) {
            while (channel.read(buffer.clear()) >= 0) {
                sum.update(buffer.flip());
            }
            return channel.size() + " " + sum.getValue();
        }
    }
}
