package dev.cdigen.internal.runtime;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Resolved;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.text.Quoted;
import dev.cdigen.internal.text.SyntaxException;
import dev.cdigen.internal.toolkit.NvidiaRuntime;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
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

    /** The name that sends {@code --gpus} through CDI from Docker 29.2. It is not this program, but a script. */
    public static final String CDI_HOOK = "nvidia-cdi-hook";

    /** It comes first on a PATH, and so gives way to NVIDIA's. */
    public static final String CDI_HOOK_SCRIPT = """
        #!/bin/sh
        %s Docker offers --gpus if a program of this name is on its path, and never runs it.
        for real in /usr/local/bin/nvidia-cdi-hook /usr/bin/nvidia-cdi-hook; do
          if [ -x "$real" ] && ! [ "$real" -ef "$0" ]; then exec "$real" "$@"; fi
        done
        echo "this is not NVIDIA's nvidia-cdi-hook, and runs no hook" >&2
        exit 1
        """.formatted(NvidiaRuntime.STAND_IN_MARK);

    /** No larger file is read to see whether it is ours. */
    private static final int MAX_SIZE = 1 << 20;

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

    public static boolean isBuiltFor(String processor) {
        return RuntimeProgram.class.getResource("cdigen-runtime-" + processor) != null;
    }

    /** Returns whether a file is this program, of any release and with any settings, and so is not NVIDIA's. */
    public static boolean isOurs(byte[] file) {
        return slotIn(file) >= 0;
    }

    /** Returns whether a path leads to this program, or to the script of {@link #CDI_HOOK}. */
    public static boolean isAt(HostPath path, VisibleHost host) throws IOException {
        Optional<HostPath> file = host.peek(path).map(Resolved::path);
        Optional<Path> local = file.flatMap(host.machine()::localPath)
                .filter(Files::isRegularFile)
                .filter(Files::isReadable);
        if (local.isEmpty() || Files.size(local.get()) > MAX_SIZE) {
            return false;
        }
        byte[] content = host.machine().read(file.orElseThrow());
        return path.name().equals(CDI_HOOK)
                ? new String(content, UTF_8).startsWith(CDI_HOOK_SCRIPT.substring(0, CDI_HOOK_SCRIPT.indexOf("Docker")))
                : isOurs(content);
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
