package dev.cdigen.internal.generate;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cdigen.internal.host.Machine;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.Map;
import java.util.SortedMap;
import java.util.UUID;
import java.util.zip.CRC32C;

/**
 * Computes the digest that names a prepared directory. It covers file contents, because a Jetson upgrade changes no
 * file name.
 */
final class ContentDigest {
    /** In hexadecimal digits. */
    static final int LENGTH = 16;

    private static final int BUFFER_BYTES = 1 << 18;

    private final Machine host;
    private final ByteBuffer buffer = ByteBuffer.allocateDirect(BUFFER_BYTES);

    private ContentDigest(Machine host) {
        this.host = host;
    }

    static String of(SortedMap<String, PreparedEntry> entries, Machine host) throws IOException {
        ContentDigest digest = new ContentDigest(host);
        StringBuilder listing = new StringBuilder();
        for (Map.Entry<String, PreparedEntry> entry : entries.entrySet()) {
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

    private String describe(PreparedEntry entry) throws IOException {
        if (entry instanceof PreparedEntry.HostFile file) {
            return "file " + checksum(host.localPath(file.source()).orElseThrow());
        }
        if (entry instanceof PreparedEntry.Program program) {
            return "program " + HexFormat.of().formatHex(program.bytes());
        }
        return entry instanceof PreparedEntry.Link link
                ? "link " + link.target()
                : "text " + ((PreparedEntry.TextFile) entry).text();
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
