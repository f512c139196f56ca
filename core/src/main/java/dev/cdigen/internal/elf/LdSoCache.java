package dev.cdigen.internal.elf;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cdigen.internal.host.Elf;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/**
 * Reads a little-endian {@code ld.so.cache}: the current format, the old one, or the old one followed by the current.
 *
 * <p>The layout is that of glibc 2.36's {@code sysdeps/generic/dl-cache.h}, and the flags are from {@code ldconfig.h}
 * beside it.
 */
public final class LdSoCache {
    private static final byte[] OLD_MAGIC = "ld.so-1.7.0".getBytes(US_ASCII);
    private static final byte[] NEW_MAGIC = "glibc-ld.so.cache1.1".getBytes(US_ASCII);
    private static final int OLD_HEADER = 16;
    private static final int OLD_ENTRY = 12;
    private static final int NEW_HEADER = 48;
    private static final int NEW_ENTRY = 24;
    private static final int MAX_PATH = 4096;

    private static final int FLAGS_X86_64 = 0x0303;
    private static final int FLAGS_AARCH64 = 0x0a03;
    private static final int FLAGS_PLAIN = 0x0003;

    private final ByteBuffer bytes;

    /** How many more bytes of strings may be read. It bounds the time spent on a damaged file whose entries overlap. */
    private long stringBytesLeft;

    /**
     * One library.
     *
     * @param name the name that a loader asks for, usually a SONAME
     * @param path the absolute path that it gets
     * @param flags the ABI, in {@code ldconfig}'s encoding
     * @param hwcap the processor features that it needs; 0 for none
     */
    public record Entry(String name, String path, int flags, long hwcap) {
        /** Returns the entry that {@code ldconfig} writes for a library in an ordinary directory. */
        public static Entry of(String name, String path, Elf library) {
            return new Entry(name, path, flagsOf(library), 0);
        }

        /** Returns whether the loader of {@code program} would take this entry. */
        public boolean fits(Elf program) {
            return flags == flagsOf(program);
        }
    }

    private LdSoCache(byte[] content) {
        bytes = ByteBuffer.wrap(content).order(ByteOrder.LITTLE_ENDIAN);
        stringBytesLeft = 8L * content.length;
    }

    /** Returns the entries in the file's order. Damaged entries are left out, and nothing is ever thrown. */
    public static List<Entry> parse(byte[] content) {
        return new LdSoCache(content).entries();
    }

    /** Returns whether {@code content} starts as a cache of either format does. */
    public static boolean hasHeader(byte[] content) {
        LdSoCache cache = new LdSoCache(content);
        return cache.hasHeader(0, NEW_MAGIC, NEW_HEADER) || cache.hasHeader(0, OLD_MAGIC, OLD_HEADER);
    }

    private static int flagsOf(Elf elf) {
        if (elf.bits() == 64 && elf.machine() == Elf.X86_64) {
            return FLAGS_X86_64;
        }
        return elf.bits() == 64 && elf.machine() == Elf.AARCH64 ? FLAGS_AARCH64 : FLAGS_PLAIN;
    }

    private List<Entry> entries() {
        if (hasHeader(0, NEW_MAGIC, NEW_HEADER)) {
            return newTable(0);
        }
        if (!hasHeader(0, OLD_MAGIC, OLD_HEADER)) {
            return List.of();
        }
        long count = unsigned(OLD_HEADER - 4);
        long end = OLD_HEADER + count * OLD_ENTRY;
        long aligned = (end + 7) & ~7;
        return hasHeader(aligned, NEW_MAGIC, NEW_HEADER)
                ? newTable((int) aligned)
                : table(OLD_HEADER, count, OLD_ENTRY, end);
    }

    private List<Entry> newTable(int start) {
        return table(start + NEW_HEADER, unsigned(start + NEW_MAGIC.length), NEW_ENTRY, start);
    }

    private List<Entry> table(int first, long count, int size, long strings) {
        List<Entry> entries = new ArrayList<>();
        long end = Math.min(bytes.limit(), first + count * size);
        for (int at = first; at + size <= end && stringBytesLeft > 0; at += size) {
            String name = string(strings + unsigned(at + 4));
            String path = string(strings + unsigned(at + 8));
            if (!name.isEmpty() && path.startsWith("/")) {
                entries.add(new Entry(name, path, bytes.getInt(at), size == NEW_ENTRY ? bytes.getLong(at + 16) : 0));
            }
        }
        return entries;
    }

    /** Returns the NUL-terminated string at {@code start}, or "" if it does not end within the file. */
    private String string(long start) {
        for (long end = start; end < Math.min(bytes.limit(), start + MAX_PATH); end++) {
            stringBytesLeft--;
            if (bytes.get((int) end) == 0) {
                return new String(bytes.array(), (int) start, (int) (end - start), UTF_8);
            }
        }
        return "";
    }

    private boolean hasHeader(long start, byte[] magic, int size) {
        return start + size <= bytes.limit()
                && bytes.slice((int) start, magic.length).equals(ByteBuffer.wrap(magic));
    }

    private long unsigned(int at) {
        return Integer.toUnsignedLong(bytes.getInt(at));
    }
}
