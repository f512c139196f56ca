package dev.cdigen.internal.ldso;

import dev.cdigen.internal.host.Elf;
import dev.cdigen.internal.host.HostPath;
import java.util.Optional;

/**
 * The file at which a loader's search ends.
 *
 * @param path the path that it opens
 * @param real where that leads in the container
 * @param elf nothing if the file is empty or no library, which fails the load
 * @param route the words that complete "the loader finds it through"
 * @param parent what asked for it; nothing for the program
 */
public record LoadedFile(
        HostPath path, HostPath real, FileOrigin source, Optional<Elf> elf, String route, Optional<LoadedFile> parent) {

    /** Says which file this is and how the loader came to it. */
    public String chain() {
        return source + (source.path().equals(path) ? "" : " at " + path) + ", which the loader finds through " + route;
    }
}
