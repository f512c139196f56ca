package dev.cdigen.cli;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Reads {@code nvidia-ctk --quiet cdi generate} as {@code cdi generate --quiet}, so that a script changes only its program. */
final class NvidiaCtkOrder {
    private static final Pattern LEADING_FLAG = Pattern.compile("help|(--quiet|--debug|-d)(=.*)?");

    private NvidiaCtkOrder() {}

    static String[] toOurs(String... args) {
        if (List.of(args).equals(List.of("-v"))) {
            return new String[] {"--version"};
        }
        List<String> flags = new ArrayList<>();
        int start = 0;
        while (start < args.length
                && (args[start].equals("cdi")
                        || LEADING_FLAG.matcher(args[start]).matches())) {
            flags.add(args[start++]);
        }
        flags.removeIf("cdi"::equals);
        flags.replaceAll(flag -> flag.equals("help") ? "--help" : flag);
        List<String> ours = new ArrayList<>(List.of(args).subList(start, args.length));
        ours.addAll(ours.contains("--") ? ours.indexOf("--") : ours.size(), flags);
        return ours.toArray(new String[0]);
    }
}
