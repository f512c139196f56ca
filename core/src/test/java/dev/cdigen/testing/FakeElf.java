package dev.cdigen.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cdigen.internal.host.Elf;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Builds an ELF file of headers and a dynamic section, which can be read but not loaded. */
public final class FakeElf {
    private record Tag(int tag, String text) {}

    private final List<Tag> tags = new ArrayList<>();
    private int machine = Elf.X86_64;
    private boolean wide = true;
    private String interpreter = "";

    private FakeElf() {}

    /** Starts an x86-64 library; an empty {@code soname} gives it none. */
    public static FakeElf library(String soname, String... needed) {
        FakeElf elf = new FakeElf();
        Arrays.stream(needed).forEach(name -> elf.add(1, name));
        return soname.isEmpty() ? elf : elf.add(14, soname);
    }

    public static FakeElf program(String interpreter, String... needed) {
        FakeElf elf = library("", needed);
        elf.interpreter = interpreter;
        return elf;
    }

    public FakeElf rpath(String directories) {
        return add(15, directories);
    }

    public FakeElf runpath(String directories) {
        return add(29, directories);
    }

    public FakeElf machine(int machine) {
        this.machine = machine;
        return this;
    }

    public FakeElf i386() {
        wide = false;
        return machine(3);
    }

    private FakeElf add(int tag, String text) {
        tags.add(new Tag(tag, text));
        return this;
    }

    public byte[] bytes() {
        int entrySize = wide ? 16 : 8;
        int dynamicAt = 256;
        int stringsAt = dynamicAt + (tags.size() + 2) * entrySize;
        ByteArrayOutputStream strings = new ByteArrayOutputStream();
        strings.writeBytes((interpreter + '\0').getBytes(UTF_8));
        ByteBuffer file =
                ByteBuffer.allocate(stringsAt).order(ByteOrder.LITTLE_ENDIAN).position(dynamicAt);
        for (Tag tag : tags) {
            words(file, tag.tag(), strings.size());
            strings.writeBytes((tag.text() + '\0').getBytes(UTF_8));
        }
        words(file, 5, stringsAt);

        file.position(0).put(new byte[] {0x7f, 'E', 'L', 'F', (byte) (wide ? 2 : 1), 1, 1});
        file.position(16).putShort((short) 3).putShort((short) machine).putInt(1);
        words(file, 0, 64, 0);
        file.putInt(0).putShort((short) 64).putShort((short) (wide ? 56 : 32)).putShort((short)
                (interpreter.isEmpty() ? 2 : 3));
        segment(file, 0, 1, 0, stringsAt + strings.size());
        segment(file, 1, 2, dynamicAt, stringsAt - dynamicAt);
        segment(file, 2, 3, stringsAt, interpreter.length() + 1);
        return ByteBuffer.allocate(stringsAt + strings.size())
                .put(file.clear())
                .put(strings.toByteArray())
                .array();
    }

    private void segment(ByteBuffer file, int index, int type, int offset, int size) {
        words(file.position(64 + index * (wide ? 56 : 32)), type, offset, offset, offset, size, size);
    }

    private void words(ByteBuffer file, int... values) {
        for (int value : values) {
            if (wide) {
                file.putLong(value);
            } else {
                file.putInt(value);
            }
        }
    }
}
