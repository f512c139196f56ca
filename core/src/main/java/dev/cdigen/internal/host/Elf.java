package dev.cdigen.internal.host;

import java.util.List;

/**
 * What a loader reads from an ELF file. A text that the file lacks is empty.
 *
 * @param bits 32 or 64
 * @param machine {@code e_machine}, such as {@link #X86_64}
 * @param shared whether it is {@code ET_DYN}: a library, or a position-independent program
 * @param soname {@code DT_SONAME}
 * @param needed each {@code DT_NEEDED}, in order
 * @param rpath the directories of {@code DT_RPATH}
 * @param runpath the directories of {@code DT_RUNPATH}
 * @param interpreter {@code PT_INTERP}
 */
public record Elf(
        int bits,
        int machine,
        boolean shared,
        String soname,
        List<String> needed,
        List<String> rpath,
        List<String> runpath,
        String interpreter) {
    public static final int X86_64 = 62;
    public static final int AARCH64 = 183;

    public Elf {
        needed = List.copyOf(needed);
        rpath = List.copyOf(rpath);
        runpath = List.copyOf(runpath);
    }

    /** Returns whether one process can hold both files. */
    public boolean fits(Elf other) {
        return bits == other.bits && machine == other.machine;
    }

    /** Returns the run path in force: {@code DT_RUNPATH} turns {@code DT_RPATH} off. */
    public List<String> searchPath() {
        return runpath.isEmpty() ? rpath : runpath;
    }
}
