package dev.cdigen.internal.doctor;

import dev.cdigen.finding.Finding;
import dev.cdigen.internal.discover.DriverFile;
import dev.cdigen.internal.edit.DirectoryEntry;
import dev.cdigen.internal.elf.LibraryNames;
import dev.cdigen.internal.generate.PreparedStore;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Resolved;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.spec.Mount;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Checks that a prepared directory holds the installed driver. It survives an upgrade, which on a Jetson changes no
 * file name.
 */
final class PreparedDriver {
    private PreparedDriver() {}

    static List<Finding> check(ExaminedSpec spec, Examination examination) throws IOException {
        Map<String, List<HostPath>> installed = examination.driver().inventory().stream()
                .flatMap(driver -> driver.files().stream())
                .map(DriverFile::source)
                .filter(source -> source.status().isFile()
                        && LibraryNames.isLibrary(source.path().name()))
                .map(Resolved::path)
                .collect(Collectors.groupingBy(HostPath::name));
        Map<String, Mount> outdated = new LinkedHashMap<>();
        for (DeliveredFiles.Item item : examination.delivered(spec).files()) {
            HostPath kept = item.source().path();
            List<HostPath> originals = installed.get(kept.name());
            if (originals != null
                    && PreparedStore.isPrepared(kept.toString())
                    && !isOneOf(kept, originals, examination.host())) {
                outdated.putIfAbsent(kept.name(), item.mount());
            }
        }
        return Phrases.stale(
                spec, outdated, "containers get an earlier driver than the host has: ", examination.regenerate(spec));
    }

    /**
     * Returns whether a prepared file equals one of the originals. An unreadable file, as in a snapshot, counts as
     * equal.
     */
    private static boolean isOneOf(HostPath kept, List<HostPath> originals, VisibleHost host) throws IOException {
        Optional<Path> copy = host.machine().localPath(kept);
        for (HostPath original : originals) {
            Optional<DirectoryEntry> entry = host.machine().localPath(original).map(DirectoryEntry.HardLink::new);
            if (copy.isEmpty()
                    || host.attempt(() -> entry.orElseThrow().isAt(copy.get())).orElse(true)) {
                return true;
            }
        }
        return false;
    }
}
