package dev.cdigen.internal.discover;

import dev.cdigen.finding.Code;
import dev.cdigen.internal.elf.LibraryNames;
import dev.cdigen.internal.elf.SystemDirectories;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.ContainerPath;
import dev.cdigen.internal.host.Lookup;
import dev.cdigen.internal.host.Resolved;
import dev.cdigen.internal.host.Tree;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.StringJoiner;
import java.util.TreeMap;

/** Turns list rows into files and nodes. A path's real file type decides, not the row's type. */
final class TegraRows {
    private static final int MAX_ROWS_SPELT_OUT = 6;

    private final HostView host;
    private final DriverFiles files;
    private final Findings findings;
    private final PathPatterns ignored;
    private final List<RootedPath> prefixes;
    private final SortedMap<ContainerPath, DevNode> nodes = new TreeMap<>();
    private final Map<String, List<CsvRow>> absent = new LinkedHashMap<>();

    TegraRows(HostView host, DriverFiles files, Findings findings) throws IOException {
        this.host = host;
        this.files = files;
        this.findings = findings;
        this.ignored = host.ignored();
        this.prefixes = host.libraryDirectories().named();
    }

    SortedMap<ContainerPath, DevNode> nodes() {
        return nodes;
    }

    boolean isIgnored(CsvRow row) {
        return ignored.matches(row.path())
                || row.devicePath()
                        .filter(path -> ignored.matches(path.toString()))
                        .isPresent();
    }

    void add(CsvRow row) throws IOException {
        if (isIgnored(row)) {
            return;
        }
        if (!row.hasKnownType()) {
            findings.add(Code.CSV_ROW_UNUSABLE.at(
                    row.location(),
                    "this row is skipped, as nvidia-ctk skips the type \"" + row.type() + '"',
                    "if containers need it, use dev, dir, lib or sym"));
            return;
        }
        try {
            List<RootedPath> matches = matches(row);
            if (matches.isEmpty()) {
                noteAbsent(row);
            }
            for (RootedPath match : matches) {
                if (!ignored.matches(match.path().toString()) && host.takes(match.path())) {
                    add(match, row);
                }
            }
        } catch (FileSystemException e) {
            String reason = Objects.requireNonNullElse(
                    e.getReason(), e instanceof AccessDeniedException ? "permission denied" : "cannot be read");
            findings.add(Code.CSV_ROW_INVALID.at(
                    row.location(), e.getFile() + ": " + reason, "correct the row, or run as root"));
        }
    }

    private List<RootedPath> matches(CsvRow row) throws IOException {
        List<RootedPath> candidates = new ArrayList<>();
        row.devicePath().ifPresent(path -> candidates.add(host.roots().inDev(path.toString())));
        candidates.add(host.roots().inDriver(row.path()));
        prefixes.forEach(prefix -> candidates.add(prefix.append(row.path())));
        for (RootedPath candidate : candidates) {
            List<RootedPath> matches = candidate.expand();
            if (!matches.isEmpty()) {
                return matches;
            }
        }
        return List.of();
    }

    private void add(RootedPath place, CsvRow row) throws IOException {
        Lookup lookup = place.tree().lookUp(place.path());
        if (lookup instanceof Lookup.Absent end) {
            findings.add(Code.FILE_LEFT_OUT.at(
                    row.location(),
                    place + " is a dangling link: " + end.path() + " does not exist",
                    "install what it points to, if containers need it"));
        } else if (lookup instanceof Lookup.Found found) {
            add(place, found.resolved(), row);
        } else {
            unusable(row, place + " is a loop of links, or a chain of more than " + Tree.MAX_LINKS, "repair the link");
        }
    }

    private void add(RootedPath place, Resolved source, CsvRow row) throws IOException {
        switch (source.status().type()) {
            case CHAR, BLOCK -> addNode(place, source, row);
            case DIRECTORY -> addDirectory(place, row);
            case FIFO -> unusable(row, place + " is a FIFO", "remove the row");
            default -> {
                if (row.device()) {
                    unusable(
                            row,
                            place + " is a file, not a device node, and is left out",
                            "remove the file and load the driver again, or change the row's type to lib");
                } else {
                    files.addWithAliases(place, row.location(), true);
                }
            }
        }
    }

    private void addNode(RootedPath place, Resolved source, CsvRow row) throws IOException {
        boolean linked = place.entry().orElseThrow().isLink();
        RootedPath end = linked ? files.addChain(place, row.location(), true) : place;
        ContainerPath path = ContainerPath.like(end.path());
        if (!host.excludes(path)) {
            nodes.put(path, new DevNode(path, source));
        }
    }

    private void addDirectory(RootedPath place, CsvRow row) throws IOException {
        if (SystemDirectories.belongsToImage(files.containerPath(place))) {
            unusable(
                    row,
                    "mounting all of " + place + " would hide the image's own files, so it is left out",
                    "list the files in it, or use a pattern");
            return;
        }
        List<RootedPath> devices = place.deviceNodes();
        for (RootedPath device : devices) {
            if (!ignored.matches(device.path().toString()) && !host.excludes(device.path())) {
                addNode(device, device.find().orElseThrow(), row);
            }
        }
        if (devices.isEmpty()) {
            files.addChain(place, row.location(), true);
            addLibrariesIn(place, row);
        }
    }

    /** Adds the driver libraries in a mounted directory, so that a loader also finds them by name. */
    private void addLibrariesIn(RootedPath directory, CsvRow row) throws IOException {
        for (String name : directory.list()) {
            RootedPath library = directory.append(name);
            if (LibraryNames.isDriverOwn(name)
                    && !ignored.matches(library.path().toString())
                    && host.wants(library.path())
                    && library.findFile().isPresent()) {
                files.addChain(library, row.location(), false);
            }
        }
    }

    private void noteAbsent(CsvRow row) {
        if (row.path().chars().anyMatch(c -> ",;\t\\\"\u201c\u201d".indexOf(c) >= 0)) {
            unusable(
                    row,
                    '"' + row.path() + "\" does not exist, and looks like more than a path",
                    "a row has a type and one path with forward slashes; start a comment with #");
        } else {
            absent.computeIfAbsent(row.list(), list -> new ArrayList<>()).add(row);
        }
    }

    /** Notes each list's rows that match nothing. They are normal, since a list serves several boards. */
    void reportAbsent() {
        absent.forEach((list, rows) -> {
            String lines = describe(rows);
            String count = rows.size() == 1
                    ? "1 row names nothing on this host: line "
                    : rows.size() + " rows name nothing on this host: lines ";
            findings.add(Code.CSV_ROWS_ABSENT.at(
                    rows.get(0).location(), count + lines, "this is normal unless containers need one of them"));
        });
    }

    /** Gives the first few rows with their paths, and the rest as ranges of lines. */
    private static String describe(List<CsvRow> rows) {
        StringJoiner lines = new StringJoiner(", ");
        int next = 0;
        while (next < rows.size()) {
            CsvRow first = rows.get(next++);
            if (next <= MAX_ROWS_SPELT_OUT) {
                lines.add(first.line() + " (" + first.path() + ")");
                continue;
            }
            int last = first.line();
            while (next < rows.size() && rows.get(next).line() == last + 1) {
                last = rows.get(next++).line();
            }
            lines.add(last == first.line() ? Integer.toString(last) : first.line() + "-" + last);
        }
        return lines.toString();
    }

    private void unusable(CsvRow row, String problem, String fix) {
        findings.add(Code.CSV_ROW_UNUSABLE.at(row.location(), problem, fix));
    }
}
