package dev.cdigen.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** As much of the wire format as the few CRI calls in the tests need: numbers, strings and nested messages. */
public final class Protobuf {
    private static final int VARINT = 0;
    private static final int LENGTH_DELIMITED = 2;

    private final ByteArrayOutputStream out = new ByteArrayOutputStream();

    Protobuf number(int field, int value) {
        varint(field << 3 | VARINT);
        varint(value);
        return this;
    }

    Protobuf text(int field, String... values) {
        Stream.of(values).forEach(value -> delimited(field, value.getBytes(UTF_8)));
        return this;
    }

    Protobuf message(int field, Protobuf value) {
        delimited(field, value.bytes());
        return this;
    }

    byte[] bytes() {
        return out.toByteArray();
    }

    /** Returns each string or message with that number. */
    public static List<byte[]> fields(byte[] message, int field) {
        List<byte[]> found = new ArrayList<>();
        ByteBuffer in = ByteBuffer.wrap(message);
        while (in.hasRemaining()) {
            int tag = varint(in);
            int valueOrLength = varint(in);
            if ((tag & 7) == LENGTH_DELIMITED) {
                byte[] value = new byte[valueOrLength];
                in.get(value);
                if (tag >> 3 == field) {
                    found.add(value);
                }
            }
        }
        return found;
    }

    public static String text(byte[] message, int field) {
        return fields(message, field).stream()
                .map(value -> new String(value, UTF_8))
                .collect(Collectors.joining());
    }

    private void delimited(int field, byte[] value) {
        varint(field << 3 | LENGTH_DELIMITED);
        varint(value.length);
        out.writeBytes(value);
    }

    private void varint(int value) {
        int rest = value;
        for (; rest > 0x7f; rest >>>= 7) {
            out.write((rest & 0x7f) | 0x80);
        }
        out.write(rest);
    }

    private static int varint(ByteBuffer in) {
        byte first = in.get();
        return first >= 0 ? first : (first & 0x7f) | (varint(in) << 7);
    }
}
