package dev.cdigen.internal.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cdigen.finding.Code;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;

/** Reads files and streams, within a size limit. Text is UTF-8, and a byte-order mark at its start is dropped. */
public final class Text {
    /** The most that is read from one file. The largest real spec known is 172 kB. */
    public static final int MAX_BYTES = 32 << 20;

    private static final String BYTE_ORDER_MARK = "\uFEFF";

    private Text() {}

    public static String decode(byte[] bytes) {
        return withoutByteOrderMark(new String(bytes, UTF_8));
    }

    public static boolean hasByteOrderMark(String text) {
        return text.startsWith(BYTE_ORDER_MARK);
    }

    public static String withoutByteOrderMark(String text) {
        return hasByteOrderMark(text) ? text.substring(1) : text;
    }

    /** Returns the SHA-256 in hexadecimal. */
    public static String sha256(byte[] bytes) {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(bytes));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every Java platform has SHA-256", e);
        }
    }

    public static String sha256(String text) {
        return sha256(text.getBytes(UTF_8));
    }

    /** Names a character at which a parser stopped, if an editor hides it or shows it as another. */
    public static Optional<String> nameOfStray(int c) {
        if (c == 0 || c == 0xFFFD) {
            return Optional.of("bytes that are not UTF-8 text");
        }
        return c == '\r' || c > '~'
                ? Optional.ofNullable(Character.getName(c))
                        .map(name -> String.format(Locale.ROOT, "U+%04X, %s", c, name))
                : Optional.empty();
    }

    /** Reads a file that the caller named. */
    public static String read(Path file) throws IOException {
        return decode(readBytes(file, file.toString()));
    }

    /** Reads a stream to its end, which messages call {@code name}. The caller closes it. */
    public static String read(InputStream in, String name) throws IOException {
        return decode(readBytes(in, name));
    }

    /** Reads a resource that the build packs beside {@code owner}. */
    public static String resource(Class<?> owner, String name) {
        return decode(resourceBytes(owner, name));
    }

    public static byte[] resourceBytes(Class<?> owner, String name) {
        try (InputStream in = Objects.requireNonNull(owner.getResourceAsStream(name), name)) {
            return readBytes(in, name);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Reads a regular file of at most {@link #MAX_BYTES}, which messages call {@code name}. */
    public static byte[] readBytes(Path file, String name) throws IOException {
        // Opening a FIFO blocks, and a device may never end.
        BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
        if (!attributes.isRegularFile()) {
            throw Code.IO_FAILED.refusal(name, "not a regular file", "name a file, not a directory, pipe or device");
        }
        requireWithinLimit(attributes.size(), MAX_BYTES, name);
        // A file in /proc claims a size of 0, so the limit is applied again while reading.
        try (InputStream in = Files.newInputStream(file)) {
            return readBytes(in, name);
        }
    }

    public static void requireWithinLimit(long size, int maxBytes, Object name) {
        if (size > maxBytes) {
            throw Code.LIMIT_EXCEEDED.refusal(
                    name, "larger than " + (maxBytes >> 20) + " MiB", "check that it is the right file");
        }
    }

    private static byte[] readBytes(InputStream in, String name) throws IOException {
        byte[] bytes = in.readNBytes(MAX_BYTES + 1);
        requireWithinLimit(bytes.length, MAX_BYTES, name);
        return bytes;
    }
}
