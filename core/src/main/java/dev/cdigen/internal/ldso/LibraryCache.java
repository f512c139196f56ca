package dev.cdigen.internal.ldso;

import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.elf.LdSoCache;
import dev.cdigen.internal.host.Elf;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Resolved;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A container's library cache, which remembers why it has each entry. */
public final class LibraryCache {
    public static final HostPath FILE = HostPath.of("/etc/ld.so.cache");

    private final Map<String, List<Line>> byName = new HashMap<>();

    /** A cache entry. Its {@code route} completes the phrase "the loader finds it through". */
    public record Line(LdSoCache.Entry entry, String route) {}

    public static LibraryCache read(ContainerFiles view, HostPath path) throws IOException {
        LibraryCache cache = new LibraryCache();
        Optional<Resolved> file = view.tree().findFile(path);
        if (file.isPresent()) {
            String route = view.source(file.get().path()).toString();
            LdSoCache.parse(view.read(file.get().path())).forEach(entry -> cache.add(entry, route));
        }
        return cache;
    }

    public void add(LdSoCache.Entry entry, String route) {
        byName.computeIfAbsent(entry.name(), name -> new ArrayList<>()).add(new Line(entry, route));
    }

    /** Adds an entry in place of all that have its name and processor. */
    public void replace(LdSoCache.Entry entry, String route) {
        byName.computeIfAbsent(entry.name(), name -> new ArrayList<>())
                .removeIf(line -> line.entry().flags() == entry.flags());
        add(entry, route);
    }

    /** Returns the cache that a loader reads. One that Nix built has its own, in its store path. */
    public static HostPath fileOf(HostPath loader) {
        return loader.startsWith(HostPath.NIX_STORE) ? loader.parent().parent().append(FILE.toString()) : FILE;
    }

    public Set<String> names() {
        return byName.keySet();
    }

    /** Returns the first path that is cached for a name, whatever its processor. */
    public Optional<HostPath> anyPath(String name) {
        return byName.getOrDefault(name, List.of()).stream()
                .findFirst()
                .map(line -> HostPath.of(line.entry().path()));
    }

    /** Returns the one entry that a loader tries. Entries that need particular hwcaps are skipped. */
    public Optional<Line> find(String name, Elf program) {
        return Lists.first(
                byName.getOrDefault(name, List.of()),
                line -> line.entry().fits(program) && line.entry().hwcap() == 0);
    }
}
