package dev.cdigen.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cdigen.internal.elf.LdSoCache;
import dev.cdigen.internal.host.HostPath;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;

/** Builds an {@code ld.so.cache}. */
public final class FakeCache {
    public static final int X86_64 = 0x0303;
    public static final int AARCH64 = 0x0a03;

    /** The layouts that {@code ldconfig -c} writes. */
    public enum Format {
        NEW,
        OLD,
        COMPAT
    }

    private FakeCache() {}

    /** Returns a cache of today's format that lists x86-64 libraries under their file names. */
    public static byte[] of(String... paths) {
        return of(
                Format.NEW,
                Arrays.stream(paths)
                        .map(path -> new LdSoCache.Entry(HostPath.of(path).name(), path, X86_64, 0))
                        .toList());
    }

    public static byte[] of(Format format, List<LdSoCache.Entry> entries) {
        int oldSize = format == Format.NEW ? 0 : 16 + 12 * entries.size();
        int newAt = format == Format.COMPAT ? (oldSize + 7) & ~7 : oldSize;
        int stringsAt = format == Format.OLD ? oldSize : newAt + 48 + 24 * entries.size();
        ByteBuffer file = ByteBuffer.allocate(stringsAt).order(ByteOrder.LITTLE_ENDIAN);
        if (format != Format.NEW) {
            file.put("ld.so-1.7.0\0".getBytes(UTF_8)).putInt(entries.size());
        }
        if (format != Format.OLD) {
            file.position(newAt).put("glibc-ld.so.cache1.1".getBytes(UTF_8)).putInt(entries.size());
        }
        ByteArrayOutputStream strings = new ByteArrayOutputStream();
        for (int i = 0; i < entries.size(); i++) {
            LdSoCache.Entry entry = entries.get(i);
            int name = stringsAt + strings.size();
            strings.writeBytes((entry.name() + '\0').getBytes(UTF_8));
            int path = stringsAt + strings.size();
            strings.writeBytes((entry.path() + '\0').getBytes(UTF_8));
            if (format != Format.NEW) {
                file.position(16 + 12 * i)
                        .putInt(entry.flags())
                        .putInt(name - oldSize)
                        .putInt(path - oldSize);
            }
            if (format != Format.OLD) {
                file.position(newAt + 48 + 24 * i)
                        .putInt(entry.flags())
                        .putInt(name - newAt)
                        .putInt(path - newAt);
                file.putInt(0).putLong(entry.hwcap());
            }
        }
        return ByteBuffer.allocate(stringsAt + strings.size())
                .put(file.clear())
                .put(strings.toByteArray())
                .array();
    }
}
