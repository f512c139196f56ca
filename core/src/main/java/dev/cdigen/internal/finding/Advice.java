package dev.cdigen.internal.finding;

import dev.cdigen.finding.Finding;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.text.Quoted;
import java.util.ArrayList;
import java.util.List;

/**
 * A finding's fix, taken apart: a few words, and the lines to paste. The lines are steps in order, never alternatives.
 *
 * <p>A fix is built with {@code +}, as in {@code "start it" + Advice.asRoot("systemctl start docker")}. Each line is
 * marked as {@link Mentions} are, so more words may follow it, and no path or file can pass for one.
 */
public record Advice(String words, List<Line> lines) {
    private static final String EDGE = Mentions.SECRET + ">";
    private static final String ROOT = Mentions.SECRET + "#";

    /** The flag that asks Docker or podman for every GPU with no runtime's help. */
    public static final String BY_DEVICE = paste("--device nvidia.com/gpu=all");

    /** The command that shows what NVIDIA's kernel module has logged. */
    public static final String DRIVER_LOG = asRoot("dmesg | grep NVRM");

    /** A whole command, or a whole line of config. */
    public record Line(String text, boolean needsRoot) {}

    /** Marks a line of config, or a command that is not to be run as root. The caller quotes what a shell would read. */
    public static String paste(String line) {
        return EDGE + line + EDGE;
    }

    /** Marks a command that needs root. The caller quotes what a shell would read. */
    public static String asRoot(String command) {
        return paste(ROOT + command);
    }

    /** Marks the command that deletes a file. */
    public static String delete(Object file) {
        return asRoot("rm " + Quoted.forShell(file.toString()));
    }

    /** Takes apart the fix of a finding that has been {@linkplain Finding#spelled spelled}. */
    public static Advice of(Finding spelled) {
        return parse(MarkedText.of(spelled).fix());
    }

    /** Takes apart a marked text. Its mentions stay as they are. */
    public static Advice parse(String marked) {
        List<String> parts = Mentions.split(marked, EDGE);
        StringBuilder words = new StringBuilder();
        List<Line> lines = new ArrayList<>();
        for (int i = 0; i < parts.size(); i++) {
            String part = parts.get(i);
            if (i % 2 == 0) {
                words.append(part);
            } else {
                lines.add(new Line(part.replace(ROOT, ""), part.startsWith(ROOT)));
            }
        }
        return new Advice(words.toString(), List.copyOf(lines));
    }

    /** Returns it as one line of text: {@code start it: systemctl start docker}. */
    @Override
    public String toString() {
        return lines.isEmpty() ? words : words + ": " + Lists.join(" && ", lines, Line::text);
    }
}
