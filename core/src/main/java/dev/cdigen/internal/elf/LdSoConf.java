package dev.cdigen.internal.elf;

import dev.cdigen.internal.host.Glob;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Resolved;
import dev.cdigen.internal.host.Tree;
import java.io.IOException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Reads {@code ld.so.conf} and its includes, as {@code parse_conf} in glibc 2.36's {@code elf/ldconfig.c} does. */
public final class LdSoConf {
    private static final int MAX_DEPTH = 64;
    private static final Pattern INCLUDE = Pattern.compile("include[ \t]");
    private static final Pattern HWCAP = Pattern.compile("hwcap[ \t]", Pattern.CASE_INSENSITIVE);

    private final Tree tree;
    private final Set<HostPath> seen = new HashSet<>();
    private final Set<HostPath> included = new HashSet<>();
    private final Map<HostPath, HostPath> listedIn = new LinkedHashMap<>();

    private LdSoConf(Tree tree) {
        this.tree = tree;
    }

    /** Returns each listed directory once, in order, whether it exists or not. An absent file lists none. */
    public static List<HostPath> directories(Tree tree, HostPath file) throws IOException {
        return List.copyOf(listings(tree, file).keySet());
    }

    /** Returns the same directories in the same order, each with the file that lists it first. */
    public static Map<HostPath, HostPath> listings(Tree tree, HostPath file) throws IOException {
        LdSoConf conf = new LdSoConf(tree);
        conf.read(file, 0);
        return conf.listedIn;
    }

    /** Returns whether an {@code include} pattern of {@code file} matches {@code dropIn}, which need not exist. */
    public static boolean includes(Tree tree, HostPath file, HostPath dropIn) throws IOException {
        LdSoConf conf = new LdSoConf(tree);
        conf.read(file, 0);
        return conf.included.stream()
                .anyMatch(pattern ->
                        pattern.parent().equals(dropIn.parent()) && Glob.matches(pattern.name(), dropIn.name()));
    }

    private void read(HostPath file, int depth) throws IOException {
        Optional<Resolved> found = tree.findFile(file);
        // A directory keeps its first position, so reading a file again would add nothing.
        if (found.isEmpty() || depth > MAX_DEPTH || !seen.add(found.get().path())) {
            return;
        }
        for (String line : tree.text(file).orElse("").split("\n", -1)) {
            String content = before(before(line, '\0'), '#').stripLeading();
            if (INCLUDE.matcher(content).lookingAt()) {
                include(file, content.substring("include ".length()), depth + 1);
            } else if (!HWCAP.matcher(content).lookingAt()) {
                String directory = before(content, '=').stripTrailing();
                if (!directory.isEmpty()) {
                    listedIn.putIfAbsent(HostPath.ROOT.resolve(directory), file);
                }
            }
        }
    }

    private void include(HostPath from, String patterns, int depth) throws IOException {
        for (String text : patterns.split("[ \t]+", -1)) {
            HostPath pattern = from.parent().resolve(text);
            included.add(pattern);
            for (HostPath match : tree.glob(pattern)) {
                // As in glob(3), a wildcard does not match a leading dot.
                if (!match.name().startsWith(".") || pattern.name().startsWith(".")) {
                    read(match, depth);
                }
            }
        }
    }

    private static String before(String text, char end) {
        int at = text.indexOf(end);
        return at < 0 ? text : text.substring(0, at);
    }
}
