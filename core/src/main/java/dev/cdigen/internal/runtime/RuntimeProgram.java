package dev.cdigen.internal.runtime;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cdigen.internal.text.Quoted;
import dev.cdigen.internal.text.SyntaxException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.Optional;

/**
 * The static program that is built from {@code core/src/main/c/runtime}. It acts by the name that it is called with, so
 * one file, or links to it, can serve as all of these.
 */
public final class RuntimeProgram {
    /** NVIDIA's runtime. Any name that is not one of the others means the same. */
    public static final String RUNTIME = "nvidia-container-runtime";
    /** Serves {@code --gpus}, from a directory that is before the real runc's on containerd's PATH. */
    public static final String RUNC = "runc";
    /** The marker that Docker looks for. */
    public static final String HOOK = "nvidia-container-runtime-hook";
    /** The marker that ctr and nerdctl look for. NVIDIA's own hook runs this name, so replace that hook first. */
    public static final String CLI = "nvidia-container-cli";

    /** These two are as in {@code settings.c}. The signature starts a slot of that size, and the settings follow it. */
    private static final String SIGNATURE = "cdigen-runtime-settings\0";

    private static final int SLOT_SIZE = 4096;

    private RuntimeProgram() {}

    /**
     * Returns the file to install, with mode 0755. The same arguments give the same bytes.
     *
     * @param processor {@code x86_64} or {@code aarch64}
     * @throws IllegalArgumentException for another processor, or settings of over 4 KB
     */
    public static byte[] bytes(String processor, RuntimeSettings settings) throws IOException {
        byte[] program = shipped(processor);
        byte[] slot = (SIGNATURE + settings.json()).getBytes(UTF_8);
        if (slot.length >= SLOT_SIZE) {
            throw new IllegalArgumentException("the runtime's settings are too long: " + settings);
        }
        System.arraycopy(Arrays.copyOf(slot, SLOT_SIZE), 0, program, slotIn(program), SLOT_SIZE);
        return program;
    }

    /** Returns whether a file is this program, of any release and with any settings, and so is not NVIDIA's. */
    public static boolean isOurs(byte[] file) {
        return slotIn(file) >= 0;
    }

    /** Returns what a copy was installed with; nothing for another program, or settings that cannot be read. */
    public static Optional<RuntimeSettings> settingsOf(byte[] file) {
        int slot = slotIn(file);
        if (slot < 0) {
            return Optional.empty();
        }
        String padded = new String(Arrays.copyOfRange(file, slot + SIGNATURE.length(), slot + SLOT_SIZE), UTF_8);
        try {
            return Optional.of(RuntimeSettings.parse(padded.replace("\0", "")));
        } catch (SyntaxException | IllegalArgumentException damaged) {
            return Optional.empty();
        }
    }

    static byte[] shipped(String processor) throws IOException {
        try (InputStream in = RuntimeProgram.class.getResourceAsStream("cdigen-runtime-" + processor)) {
            if (in == null) {
                throw new IllegalArgumentException("the runtime is not built for " + Quoted.of(processor));
            }
            return in.readAllBytes();
        }
    }

    private static int slotIn(byte[] file) {
        String content = new String(file, ISO_8859_1);
        return content.startsWith("\177ELF") ? content.indexOf(SIGNATURE) : -1;
    }
}
