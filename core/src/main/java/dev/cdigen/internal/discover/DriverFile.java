package dev.cdigen.internal.discover;

import dev.cdigen.internal.host.ContainerPath;
import dev.cdigen.internal.host.Elf;
import dev.cdigen.internal.host.Resolved;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;

/**
 * A path that a container should have, and what the host has for it.
 *
 * @param path where a container has it
 * @param source what it leads to on the host: a file, a directory, a socket or, for a link, also a device
 * @param link its next step, if it is a link
 * @param elf the source's headers
 * @param origin the list row or option that brought it in, for messages
 * @param traits what else is known of it
 */
public record DriverFile(
        ContainerPath path, Resolved source, Optional<Link> link, Optional<Elf> elf, String origin, Set<Trait> traits) {
    /** A fact about a file that changes how it is given to a container. */
    public enum Trait {
        /** A list row or an option names this very path. */
        NAMED,
        /** A manifest or another file asks for it by this very path. */
        LOADED_BY_PATH,
        /** Programs write to it, as to a socket. */
        WRITABLE,
        /** It is a C library, or a directory with one in it. */
        HOLDS_LIBC,
        /** It is a program that only the host's own C library can start, or a directory of such. */
        NEEDS_HOST_LIBC
    }

    /**
     * One step of a chain of links.
     *
     * @param text the target as the host has it
     * @param next where a container has that target
     */
    public record Link(String text, ContainerPath next) {}

    public DriverFile {
        traits = Set.copyOf(traits);
    }

    /** Returns an entry for something that is no link and no library, and so has no ELF headers to read. */
    public static DriverFile plain(ContainerPath path, Resolved source, String origin) {
        return new DriverFile(path, source, Optional.empty(), Optional.empty(), origin, Set.of());
    }

    public boolean is(Trait trait) {
        return traits.contains(trait);
    }

    public DriverFile with(Trait trait) {
        Set<Trait> more = EnumSet.of(trait);
        more.addAll(traits);
        return new DriverFile(path, source, link, elf, origin, more);
    }

    public DriverFile at(ContainerPath other) {
        return new DriverFile(other, source, link, elf, origin, traits);
    }

    /** Returns this entry as the thing that it leads to, so that it is mounted and not linked. */
    public DriverFile followed() {
        return link.isEmpty() ? this : new DriverFile(path, source, Optional.empty(), elf, origin, traits);
    }

    /** Returns its SONAME, which is empty if it has none or is no library. */
    public String soname() {
        return elf.isPresent() ? elf.get().soname() : "";
    }

    public boolean isManifest() {
        return elf.isEmpty() && source.status().isFile() && Manifests.isManifest(path.name());
    }

    public boolean isDirectory() {
        return source.status().isDirectory();
    }

    /** Returns the target to give this link in a container: the host's text, unless that would lead elsewhere. */
    public String linkTarget() {
        Link step = link.orElseThrow();
        return path.parent().resolve(step.text()).equals(step.next())
                ? step.text()
                : step.next().toString();
    }
}
