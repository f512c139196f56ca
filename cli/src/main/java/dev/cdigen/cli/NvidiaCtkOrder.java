package dev.cdigen.cli;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Reads {@code nvidia-ctk --quiet cdi generate} as {@code cdi generate --quiet}, so that a script changes only its program. */
final class NvidiaCtkOrder {
    private static final Set<String> LEADING_FLAGS = Set.of("--quiet", "--debug", "-d");

    private NvidiaCtkOrder() {}

    static String[] toOurs(String... args) {
        List<String> flags = new ArrayList<>();
        int start = 0;
        while (start < args.length && (args[start].equals("cdi") || LEADING_FLAGS.contains(args[start]))) {
            flags.add(args[start++]);
        }
        flags.removeIf("cdi"::equals);
        List<String> ours = new ArrayList<>(List.of(args).subList(start, args.length));
        ours.addAll(ours.contains("--") ? ours.indexOf("--") : ours.size(), flags);
        return ours.toArray(new String[0]);
    }
}
