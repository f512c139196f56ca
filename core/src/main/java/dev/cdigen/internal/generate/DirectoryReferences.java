package dev.cdigen.internal.generate;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.cdigen.internal.edit.DirectoryEntry;
import dev.cdigen.internal.edit.DirectoryWrites;
import dev.cdigen.internal.edit.HostFiles;
import dev.cdigen.internal.edit.Write;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.host.Tree;
import dev.cdigen.internal.oci.Catalog;
import dev.cdigen.internal.runtime.RuntimeTable;
import dev.cdigen.internal.text.Text;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/** Finds references to a prepared directory: a process that has it mounted, or a spec that names it. */
final class DirectoryReferences {
    private static final List<HostPath> DEFAULT_DIRECTORIES =
            List.of(Catalog.STATIC_SPEC_DIR, Catalog.DYNAMIC_SPEC_DIR);

    /** Where containerd has the OCI configs that a handler starts from, which are made from a spec. */
    private static final HostPath BASE_SPECS = HostPath.of("/etc/containerd");

    private final Machine host;
    private final HostFiles files;

    /** Holds a link to each spec that was written outside the default directories. */
    private final HostPath registeredSpecs;

    private final Path replaced;

    /** Takes the store's path, and the spec being {@code replaced}, whose old content is no reference. */
    DirectoryReferences(Machine host, HostPath store, Path replaced) throws IOException {
        this.host = host;
        this.files = new HostFiles(new Tree(host));
        this.registeredSpecs = store.append("specs");
        this.replaced = realPath(replaced);
    }

    /** Returns the write that lets later runs find the spec; nothing if it is in a default directory. */
    Optional<Write> registerSpecPath() throws IOException {
        for (HostPath place : DEFAULT_DIRECTORIES) {
            if (realPath(files.local(place)).equals(replaced.getParent())) {
                return Optional.empty();
            }
        }
        Path directory = files.local(registeredSpecs);
        String target = realPath(directory).relativize(replaced).toString();
        String name = UUID.nameUUIDFromBytes(target.getBytes(UTF_8)).toString();
        return Optional.of(DirectoryWrites.addition(
                directory, registeredSpecs.toString(), Map.of(name, new DirectoryEntry.SymbolicLink(target))));
    }

    /** Returns whether a spec, a base spec or a process has a directory of this name in a path. */
    boolean isInUse(String name) throws IOException {
        return isInSpec(name) || anyMentions(filesIn(BASE_SPECS), name) || isMounted(name);
    }

    boolean isInSpec(String name) throws IOException {
        List<Path> found = new ArrayList<>(list(files.local(registeredSpecs)));
        for (HostPath place : DEFAULT_DIRECTORIES) {
            found.addAll(filesIn(place));
        }
        return anyMentions(found, name);
    }

    boolean isMounted(String name) throws IOException {
        // Under another root, check both /proc directories: containers may have been started from either.
        Path hostProc = host.localPath(HostPath.of("/proc")).orElseThrow();
        for (Path proc :
                new HashSet<>(List.of(hostProc, hostProc.getFileSystem().getPath("/proc")))) {
            if (list(proc).stream().anyMatch(process -> mentions(process.resolve("mountinfo"), name))) {
                return true;
            }
        }
        return false;
    }

    private List<Path> filesIn(HostPath place) throws IOException {
        List<Path> found = new ArrayList<>();
        for (Path entry : list(files.local(place))) {
            String name = String.valueOf(entry.getFileName());
            // Skip a transaction's temporary backup of the spec that it replaces, and the table, which follows the
            // specs.
            if (!name.startsWith(".cdigen-") && !name.equals(RuntimeTable.FILE_NAME)) {
                found.add(files.local(place.append(name)));
            }
        }
        return found;
    }

    private boolean anyMentions(List<Path> specs, String name) throws IOException {
        for (Path spec : specs) {
            if (!realPath(spec).equals(replaced) && mentions(spec, name)) {
                return true;
            }
        }
        return false;
    }

    /** Returns whether {@code file} holds {@code text}. To be safe, an unreadable file does. */
    static boolean mentions(Path file, String text) {
        try {
            return Files.isRegularFile(file)
                    && Files.size(file) <= Text.MAX_BYTES
                    && Text.read(file).contains(text);
        } catch (IOException goneOrDenied) {
            return goneOrDenied instanceof AccessDeniedException;
        }
    }

    private static List<Path> list(Path directory) throws IOException {
        if (!Files.isDirectory(directory)) {
            return List.of();
        }
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.toList();
        }
    }

    /** Follows the links in as much of the path as exists. */
    private static Path realPath(Path path) throws IOException {
        Path absolute = path.toAbsolutePath();
        return Files.exists(absolute)
                ? absolute.toRealPath()
                : realPath(requireNonNull(absolute.getParent()))
                        .resolve(absolute.getFileName())
                        .normalize();
    }
}
