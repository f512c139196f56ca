package dev.cdigen.internal.generate;

import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.text.Text;

/** One entry of a prepared directory. */
public sealed interface PreparedEntry {
    /** A file of the host: a hard link to it, or a copy where that is impossible. */
    record HostFile(HostPath source) implements PreparedEntry {}

    /** A symbolic link, whose target makes sense in a container. */
    record Link(String target) implements PreparedEntry {}

    /** A file with this text. */
    record TextFile(String text) implements PreparedEntry {}

    /** A program that ships in the library, by its resource's absolute name. */
    record Program(String resource) implements PreparedEntry {
        byte[] bytes() {
            return Text.resourceBytes(Program.class, resource);
        }
    }
}
