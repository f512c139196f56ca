package dev.cdigen.internal.ldso;

import dev.cdigen.internal.elf.LibraryNames;
import dev.cdigen.internal.host.Elf;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Resolved;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Lists the mounted host files that could be libraries. */
public final class MountedFiles {
    /** Where a mounted prefix, such as a store path or a driver root, keeps its libraries. */
    private static final List<String> LIBRARY_DIRECTORIES =
            List.of("", "lib", "lib64", "lib/x86_64-linux-gnu", "lib/aarch64-linux-gnu");

    private MountedFiles() {}

    /** Returns their paths in the container. */
    public static List<HostPath> of(ContainerFiles view) throws IOException {
        List<HostPath> files = new ArrayList<>();
        for (ContainerFiles.Bind bind : view.binds()) {
            if (!bind.status().isDirectory()) {
                files.add(bind.point());
                continue;
            }
            for (String below : LIBRARY_DIRECTORIES) {
                HostPath directory = bind.point().append(below);
                view.tree().list(directory).stream()
                        .filter(LibraryNames::isLibrary)
                        .forEach(name -> files.add(directory.append(name)));
            }
        }
        return files;
    }

    /** Returns the first file with this SONAME. An unreadable file is matched by its file name. */
    public static Optional<HostPath> find(ContainerFiles view, String soname) throws IOException {
        String stem = soname.split("\\.so", 2)[0];
        for (HostPath path : of(view)) {
            Optional<Resolved> file = path.name().startsWith(stem) ? view.tree().findFile(path) : Optional.empty();
            if (file.isPresent()
                    && view.elf(file.get().path())
                            .map(Elf::soname)
                            .orElse(path.name())
                            .equals(soname)) {
                return Optional.of(path);
            }
        }
        return Optional.empty();
    }
}
