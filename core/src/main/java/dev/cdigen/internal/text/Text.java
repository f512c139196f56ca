package dev.cdigen.internal.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cdigen.finding.Code;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Locale;
import java.util.Optional;

/** Reads the text files that people edit: UTF-8, with or without a byte-order mark. */
public final class Text {
    /** The most that is read from one file. The largest real spec known is 172 kB. */
    public static final int MAX_BYTES = 32 << 20;

    private static final String BYTE_ORDER_MARK = "\uFEFF";

    private Text() {}

    public static String decode(byte[] bytes) {
        return withoutByteOrderMark(new String(bytes, UTF_8));
    }

    public static String withoutByteOrderMark(String text) {
        return text.startsWith(BYTE_ORDER_MARK) ? text.substring(1) : text;
    }

    /** Returns whether {@code c} is legal in a JSON string, but the YAML parser of container engines refuses or folds it. */
    static boolean isUnprintable(int c) {
        return c >= 0x7F && (c <= 0x9F || c == 0x2028 || c == 0x2029 || c == 0xFEFF || c >= 0xFFFD);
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

    static String escaped(int c) {
        return String.format(Locale.ROOT, "\\u%04X", c);
    }

    /** Escapes the unprintable characters of a document, in which they must occur only between double quotes. */
    static String withUnprintablesEscaped(String document) {
        StringBuilder escaped = new StringBuilder();
        int copied = 0;
        for (int i = 0; i < document.length(); i++) {
            char c = document.charAt(i);
            if (isUnprintable(c)) {
                escaped.append(document, copied, i).append(escaped(c));
                copied = i + 1;
            }
        }
        return copied == 0
                ? document
                : escaped.append(document, copied, document.length()).toString();
    }

    /** Reads a file that the caller named. */
    public static String read(Path file) throws IOException {
        return decode(readBytes(file, file.toString()));
    }

    /** Reads a regular file of at most {@link #MAX_BYTES}, which messages call {@code name}. */
    public static byte[] readBytes(Path file, String name) throws IOException {
        // Opening a FIFO blocks, and a device may never end.
        BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
        if (!attributes.isRegularFile()) {
            throw Code.IO_FAILED.refusal(name, "not a regular file", "name a file, not a directory, pipe or device");
        }
        long size = attributes.size();
        if (size > 0 && size <= MAX_BYTES) {
            return Files.readAllBytes(file);
        }
        // Files in /proc claim a size of 0, so the limit is applied while reading.
        if (size == 0) {
            try (InputStream in = Files.newInputStream(file)) {
                byte[] bytes = in.readNBytes(MAX_BYTES + 1);
                if (bytes.length <= MAX_BYTES) {
                    return bytes;
                }
            }
        }
        throw Code.LIMIT_EXCEEDED.refusal(
                name, "larger than " + (MAX_BYTES >> 20) + " MiB", "check that it is the right file");
    }
}
