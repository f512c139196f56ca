package dev.cdigen.internal.installer;

import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.edit.Diff;
import dev.cdigen.internal.edit.Entries;
import dev.cdigen.internal.edit.Replacement;
import dev.cdigen.internal.edit.Write;
import dev.cdigen.internal.engine.ProgramPath;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.VisibleHost;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Keeps a package manager from replacing or deleting files. dpkg then installs and removes the backup in each one's
 * place, as after {@code dpkg-divert --local}. rpm skips the paths in its macro {@code _netsharedpath}.
 */
final class Diversions {
    /** Each diversion is three lines: the path, where it goes, and the package that is exempt or a colon. */
    private static final HostPath DPKG = HostPath.of("/var/lib/dpkg/diversions");

    private static final HostPath RPM = HostPath.of("/etc/rpm/macros.cdigen");
    private static final String RPM_TEXT = "# Written by cdigen, whose runtime has taken over.\n%_netsharedpath ";

    static final List<HostPath> DIRECTORIES = List.of(DPKG.parent(), RPM.parent());

    private static final List<HostPath> RPM_DATABASES =
            List.of(HostPath.of("/var/lib/rpm"), HostPath.of("/usr/lib/sysimage/rpm"));

    /** No package has another kind of path, and neither file could hold every one. */
    private static final Pattern PLAIN_PATH = Pattern.compile("[\\w/.+-]+");

    private final VisibleHost host;
    private final List<List<String>> others = new ArrayList<>();
    private final Set<HostPath> diverted = new LinkedHashSet<>();

    Diversions(VisibleHost host) throws IOException {
        this.host = host;
        List<String> lines = host.tree().text(DPKG).orElse("").lines().toList();
        for (int i = 0; i < lines.size(); i += 3) {
            List<String> entry = lines.subList(i, Math.min(i + 3, lines.size()));
            if (entry.get(0).startsWith("/") && entry.equals(entryFor(HostPath.of(entry.get(0))))) {
                diverted.add(HostPath.of(entry.get(0)));
            } else {
                others.add(entry);
            }
        }
    }

    /** Returns whether dpkg takes the file's backup for the file, so that a removal or an upgrade acts on that. */
    boolean isDiverted(HostPath path) {
        return diverted.contains(path);
    }

    /** Returns the paths that either package manager leaves alone for us. */
    Set<HostPath> paths() throws IOException {
        Set<HostPath> paths = new LinkedHashSet<>(diverted);
        ProgramPath.parse(host.peekText(RPM).replace(RPM_TEXT, "").strip())
                .directories()
                .forEach(paths::add);
        return paths;
    }

    /** Plans that exactly these paths are left alone. One that somebody else has diverted is already. */
    List<Write> plan(Collection<HostPath> wanted) throws IOException {
        List<HostPath> paths = wanted.stream()
                .filter(path -> PLAIN_PATH.matcher(path.toString()).matches())
                .distinct()
                .sorted()
                .toList();
        Entries entries = new Entries(host.tree());
        List<Write> writes = new ArrayList<>();
        List<HostPath> free = Lists.filter(
                paths, path -> others.stream().noneMatch(entry -> entry.get(0).equals(path.toString())));
        if (host.peek(DPKG.parent().append("info")).isPresent() && !diverted.equals(Set.copyOf(free))) {
            List<List<String>> all = Lists.concat(others, Lists.map(free, Diversions::entryFor));
            writes.add(Replacement.plan(
                            entries.files().local(DPKG),
                            DPKG.toString(),
                            Lists.join("", all, entry -> String.join("\n", entry) + "\n"))
                    .withDiff(Diff.NEW_LINES));
        }
        boolean hasRpm =
                Lists.any(RPM_DATABASES, database -> !host.peekList(database).isEmpty());
        writes.add(
                hasRpm && !paths.isEmpty()
                        ? entries.text(RPM, RPM_TEXT + Lists.join(":", paths, HostPath::toString) + "\n", false)
                        : entries.removal(RPM));
        return writes;
    }

    private static List<String> entryFor(HostPath path) {
        return List.of(path.toString(), ProgramFiles.backupOf(path).toString(), ":");
    }
}
