package dev.cdigen.internal.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cdigen.internal.collect.Lists;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.SeekableByteChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Reads an {@link Elf} through the program headers, as a loader does, touching a few kilobytes of the file. */
record ElfReader(Window file, boolean wide, ByteOrder order) {
    private static final int MAGIC = 0x7f454c46;
    private static final int ET_DYN = 3;
    private static final int PT_LOAD = 1;
    private static final int PT_DYNAMIC = 2;
    private static final int PT_INTERP = 3;
    private static final int DT_NEEDED = 1;
    private static final int DT_STRTAB = 5;
    private static final int DT_SONAME = 14;
    private static final int DT_RPATH = 15;
    private static final int DT_RUNPATH = 29;
    private static final int MAX_DYNAMIC_ENTRIES = 1024;
    private static final int MAX_STRING = 16 << 10;

    private record Segment(int type, long offset, long address, long size) {}

    private record Entry(long tag, long value) {}

    private static final class Malformed extends Exception {
        private static final long serialVersionUID = 1;
    }

    /** Keeps the last block that was read, since the headers lie together, and so do the strings. */
    private static final class Window {
        private static final int BLOCK = 2048;
        private static final long MAX_OFFSET = 1L << 40;

        private final SeekableByteChannel channel;
        private ByteBuffer block = ByteBuffer.allocate(0);
        private long start;
        private boolean endsFile;

        Window(SeekableByteChannel channel) {
            this.channel = channel;
        }

        ByteBuffer readUpTo(long offset, int length) throws IOException, Malformed {
            if (offset < 0 || offset > MAX_OFFSET) {
                throw new Malformed();
            }
            if (offset < start || offset + (endsFile ? 0 : length) > start + block.limit()) {
                block = ByteBuffer.allocate(Math.max(length, BLOCK));
                channel.position(offset);
                // A network or FUSE file system may give less than was asked for before the end.
                int count = 0;
                while (count >= 0 && block.hasRemaining()) {
                    count = channel.read(block);
                }
                start = offset;
                endsFile = block.hasRemaining();
                block.flip();
            }
            int from = (int) (offset - start);
            return block.slice(from, Math.min(length, block.limit() - from));
        }
    }

    /** Returns nothing for a file that is not ELF, or is too damaged to load. */
    static Optional<Elf> read(SeekableByteChannel channel) throws IOException {
        Window file = new Window(channel);
        try {
            ByteBuffer header = file.readUpTo(0, 64);
            if (header.limit() < 64 || header.getInt(0) != MAGIC) {
                return Optional.empty();
            }
            ByteOrder order = header.get(5) == 2 ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN;
            return Optional.of(new ElfReader(file, header.get(4) == 2, order).parse(header.order(order)));
        } catch (Malformed e) {
            return Optional.empty();
        }
    }

    private Elf parse(ByteBuffer header) throws IOException, Malformed {
        List<Segment> segments = segments(header);
        String interpreter = "";
        List<Entry> entries = List.of();
        for (Segment segment : segments) {
            if (segment.type() == PT_INTERP) {
                interpreter = string(segment.offset());
            } else if (segment.type() == PT_DYNAMIC) {
                entries = entries(segment);
            }
        }
        long table = stringTable(entries, segments);
        List<String> sonames = strings(entries, DT_SONAME, table);
        return new Elf(
                wide ? 64 : 32,
                Short.toUnsignedInt(header.getShort(18)),
                header.getShort(16) == ET_DYN,
                sonames.isEmpty() ? "" : sonames.get(0),
                strings(entries, DT_NEEDED, table),
                directories(strings(entries, DT_RPATH, table)),
                directories(strings(entries, DT_RUNPATH, table)),
                interpreter);
    }

    private List<Segment> segments(ByteBuffer header) throws IOException, Malformed {
        int size = wide ? 56 : 32;
        int count = Short.toUnsignedInt(header.getShort(wide ? 56 : 44));
        ByteBuffer table =
                file.readUpTo(word(header, wide ? 32 : 28), count * size).order(order);
        if (count > MAX_DYNAMIC_ENTRIES || table.limit() < count * size) {
            throw new Malformed();
        }
        List<Segment> segments = new ArrayList<>();
        for (int at = 0; at < table.limit(); at += size) {
            segments.add(new Segment(
                    table.getInt(at),
                    word(table, at + wordSize()),
                    word(table, at + 2 * wordSize()),
                    word(table, at + 4 * wordSize())));
        }
        return segments;
    }

    private List<Entry> entries(Segment dynamic) throws IOException, Malformed {
        int size = 2 * wordSize();
        int length = (int) Math.max(0, Math.min(dynamic.size(), (long) MAX_DYNAMIC_ENTRIES * size));
        ByteBuffer table = file.readUpTo(dynamic.offset(), length).order(order);
        List<Entry> entries = new ArrayList<>();
        for (int at = 0; at + size <= table.limit() && word(table, at) != 0; at += size) {
            entries.add(new Entry(word(table, at), word(table, at + wordSize())));
        }
        return entries;
    }

    /** Returns the string table's offset in the file, or -1. The dynamic section gives only its address in memory. */
    private static long stringTable(List<Entry> entries, List<Segment> segments) {
        for (Entry entry : entries) {
            for (Segment segment : segments) {
                long distance = entry.value() - segment.address();
                if (entry.tag() == DT_STRTAB
                        && segment.type() == PT_LOAD
                        && distance >= 0
                        && distance < segment.size()) {
                    return segment.offset() + distance;
                }
            }
        }
        return -1;
    }

    private List<String> strings(List<Entry> entries, int tag, long table) throws IOException, Malformed {
        List<String> strings = new ArrayList<>();
        for (Entry entry : entries) {
            if (entry.tag() == tag) {
                if (table < 0) {
                    throw new Malformed();
                }
                strings.add(string(table + entry.value()));
            }
        }
        return strings;
    }

    private String string(long offset) throws IOException, Malformed {
        for (int length = 256; length <= MAX_STRING; length *= 8) {
            ByteBuffer bytes = file.readUpTo(offset, length);
            for (int end = 0; end < bytes.limit(); end++) {
                if (bytes.get(end) == 0) {
                    return new String(bytes.array(), bytes.arrayOffset(), end, UTF_8);
                }
            }
        }
        throw new Malformed();
    }

    private static List<String> directories(List<String> paths) {
        List<String> entries = Lists.flatMap(paths, path -> List.of(path.split(":", -1)));
        return Lists.filter(entries, entry -> !entry.isEmpty());
    }

    private int wordSize() {
        return wide ? 8 : 4;
    }

    private long word(ByteBuffer bytes, int at) {
        return wide ? bytes.getLong(at) : Integer.toUnsignedLong(bytes.getInt(at));
    }
}
