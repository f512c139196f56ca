package dev.cdigen.internal.elf;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.testing.FakeCache;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class LdSoCacheTest {
    private static final List<LdSoCache.Entry> ENTRIES = List.of(
            new LdSoCache.Entry("libcuda.so.1", "/usr/lib/aarch64-linux-gnu/libcuda.so.1", FakeCache.AARCH64, 0),
            new LdSoCache.Entry("libcuda.so.1", "/usr/lib64/libcuda.so.1", FakeCache.X86_64, 0),
            new LdSoCache.Entry("libc.so.6", "/lib/libc.so.6", 3, 0));

    @ParameterizedTest
    @EnumSource
    void readsEveryFormat(FakeCache.Format format) {
        assertEquals(ENTRIES, LdSoCache.parse(FakeCache.of(format, ENTRIES)));
    }

    @Test
    void prefersTheNewTableOfACompatibleFileForItsHardwareCapabilities() {
        List<LdSoCache.Entry> entries = List.of(new LdSoCache.Entry("liba.so", "/lib/tls/liba.so", 3, 1L << 63));

        assertEquals(entries, LdSoCache.parse(FakeCache.of(FakeCache.Format.COMPAT, entries)));
    }

    @Property(seed = "1", tries = 300)
    void aFileCutShortGivesItsFirstEntries(@ForAll FakeCache.Format format, @ForAll int cut) {
        byte[] whole = FakeCache.of(format, ENTRIES);

        List<LdSoCache.Entry> read = LdSoCache.parse(Arrays.copyOf(whole, Math.floorMod(cut, whole.length)));

        assertTrue(read.size() < ENTRIES.size());
        assertEquals(ENTRIES.subList(0, read.size()), read);
    }

    @Property(seed = "2", tries = 2000)
    void damageGivesOnlyUsableEntries(@ForAll FakeCache.Format format, @ForAll long seed) {
        byte[] bytes = FakeCache.of(format, ENTRIES);
        Random random = new Random(seed);
        for (int i = random.nextInt(8); i >= 0; i--) {
            bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
        }

        for (LdSoCache.Entry entry : LdSoCache.parse(bytes)) {
            assertFalse(entry.name().isEmpty());
            assertTrue(entry.path().startsWith("/"));
        }
    }
}
