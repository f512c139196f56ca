package dev.cdigen.internal.ldso;

import dev.cdigen.internal.elf.LdSoCache;
import dev.cdigen.internal.elf.LibraryNames;
import dev.cdigen.internal.host.Elf;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Resolved;
import java.io.IOException;
import java.math.BigInteger;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Simulates {@code ldconfig} in a container: updates the SONAME links in each directory, and builds a new cache.
 *
 * <p>Follows {@code search_dir} and {@code create_links} in glibc 2.36's {@code elf/ldconfig.c}.
 */
final class Ldconfig {

    private static final Pattern PIECE = Pattern.compile("\\d+|\\D");

    private Ldconfig() {}

    /**
     * A directory entry that competes for a cache key.
     *
     * @param ownKey whether it is a link whose own name is the key
     */
    record Candidate(String name, HostPath file, Elf elf, boolean ownKey) {
        boolean isPreferredTo(Candidate other) {
            return ownKey == other.ownKey ? compareVersions(name, other.name) > 0 : other.ownKey;
        }
    }

    /**
     * Scans the directories in order.
     *
     * @param directories each with the reason that it is scanned
     * @param description what to call the cache
     */
    static LibraryCache run(ContainerFiles view, Map<HostPath, String> directories, String description)
            throws IOException {
        LibraryCache cache = new LibraryCache();
        Set<FileOrigin> seen = new HashSet<>();
        for (Map.Entry<HostPath, String> listed : directories.entrySet()) {
            HostPath directory = listed.getKey();
            Optional<HostPath> real = view.tree().findDirectory(directory).map(Resolved::path);
            if (real.isEmpty() || !seen.add(view.source(real.get()))) {
                continue;
            }
            String route = description + ", which scans " + directory + " because " + listed.getValue();
            for (Map.Entry<String, Candidate> best : scan(view, real.get()).entrySet()) {
                String key = best.getKey();
                updateLink(view, real.get().append(key), best.getValue());
                cache.add(
                        LdSoCache.Entry.of(
                                key, directory + "/" + key, best.getValue().elf()),
                        route);
            }
        }
        return cache;
    }

    /** Returns the library that each cache key of a directory stands for. */
    static Map<String, Candidate> scan(ContainerFiles view, HostPath directory) throws IOException {
        Map<String, Candidate> best = new TreeMap<>();
        for (String name : view.tree().list(directory)) {
            HostPath path = directory.append(name);
            Optional<Elf> elf = LibraryNames.isLibrary(name) ? view.elfAt(path) : Optional.empty();
            if (elf.isPresent() && elf.get().shared()) {
                HostPath file = view.place(path).orElseThrow();
                String soname = elf.get().soname().isEmpty() ? name : elf.get().soname();
                boolean ownKey = !file.equals(path)
                        && (name.equals(soname) || (name.endsWith(".so") && soname.startsWith(name)));
                best.merge(
                        ownKey ? name : soname,
                        new Candidate(name, file, elf.get(), ownKey),
                        (held, offered) -> offered.isPreferredTo(held) ? offered : held);
            }
        }
        return best;
    }

    private static void updateLink(ContainerFiles view, HostPath link, Candidate library) throws IOException {
        if (library.ownKey()
                || view.bindOver(link).filter(ContainerFiles.Bind::isReadOnly).isPresent()) {
            return;
        }
        Optional<Resolved> entry = view.tree().findEntry(link);
        Optional<FileOrigin> target = view.tree().find(link).map(found -> view.source(found.path()));
        if ((entry.isEmpty() || entry.get().status().isLink())
                && !target.equals(Optional.of(view.source(library.file())))) {
            view.link(link, library.name());
        }
    }

    /** Compares like {@code _dl_cache_libcmp}: runs of digits as numbers, and after any other character. */
    private static int compareVersions(String left, String right) {
        Matcher leftPieces = PIECE.matcher(left);
        Matcher rightPieces = PIECE.matcher(right);
        while (leftPieces.find()) {
            int order = rightPieces.find() ? rank(leftPieces.group()).compareTo(rank(rightPieces.group())) : 1;
            if (order != 0) {
                return order;
            }
        }
        return rightPieces.find() ? -1 : 0;
    }

    private static BigInteger rank(String piece) {
        char first = piece.charAt(0);
        return first >= '0' && first <= '9'
                ? new BigInteger(piece)
                : BigInteger.valueOf(first - (long) Integer.MAX_VALUE);
    }
}
