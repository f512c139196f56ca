package dev.cdigen.internal.generate;

import static java.util.Objects.requireNonNull;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.edit.DirectoryEntry;
import dev.cdigen.internal.edit.DirectoryWrites;
import dev.cdigen.internal.edit.HostFiles;
import dev.cdigen.internal.edit.Transaction;
import dev.cdigen.internal.edit.Write;
import dev.cdigen.internal.host.AbsolutePath;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.host.Tree;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.regex.Pattern;

/** The place on a host where prepared directories are kept. */
public final class PreparedStore {
    private static final String DEFAULT_PATH = "/var/lib/cdigen";

    /** How the name of a prepared directory starts. A digest of its content follows. */
    private static final String PREFIX = "driver-";

    static final Pattern NAME = Pattern.compile(PREFIX + "[0-9a-f]{" + ContentDigest.LENGTH + "}");

    private static final HostPath SELINUX_CONFIG = HostPath.of("/etc/selinux/config");

    private final Machine host;
    private final HostPath path;
    private final boolean named;

    /** Takes the path that the user {@code named}, or the default one. */
    public PreparedStore(Machine host, Optional<String> named) {
        this.host = host;
        this.path = HostPath.of(named.orElse(DEFAULT_PATH));
        this.named = named.isPresent();
    }

    /** Returns whether {@code path} lies in a prepared directory, of any store. */
    public static boolean isPrepared(String path) {
        return AbsolutePath.names(path).stream().anyMatch(NAME.asMatchPredicate());
    }

    /** Returns the store in which {@code path} lies, unless that is the default one. */
    public static Optional<String> unusualStoreOf(String path) {
        List<String> above = AbsolutePath.names(path).stream()
                .takeWhile(NAME.asMatchPredicate().negate())
                .toList();
        return Optional.of("/" + String.join("/", above))
                .filter(store -> isPrepared(path) && !store.equals(DEFAULT_PATH));
    }

    public HostPath path() {
        return path;
    }

    /** Returns an entry for a file of the host; nothing for a snapshot, which has only the file's name. */
    Optional<DirectoryEntry> entryFor(HostPath file) {
        // Hard links share a label, so relabelling the store would take the host's own driver from confined services.
        boolean labelled = host.localPath(SELINUX_CONFIG).filter(Files::exists).isPresent();
        return host.localPath(file).map(source -> new DirectoryEntry.HardLink(source, labelled));
    }

    /** Returns an entry for a program that ships in the library, by its resource's absolute name. */
    static DirectoryEntry program(String resource) {
        try (InputStream in = requireNonNull(PreparedStore.class.getResourceAsStream(resource), resource)) {
            return new DirectoryEntry.Content(in.readAllBytes(), true);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Names a directory by its content, which it reads. A failure to read is an {@link UncheckedIOException}. */
    public PreparedDirectory directoryOf(SortedMap<String, DirectoryEntry> entries) {
        try {
            return new PreparedDirectory(path.append(PREFIX + ContentDigest.of(entries)), entries);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Plans to write the directory that a spec needs, then the spec, and then to retire unused directories. */
    public Transaction plan(Optional<PreparedDirectory> needed, Write spec) throws IOException {
        List<Write> writes = new ArrayList<>();
        if (needed.isPresent()) {
            writes.add(planCreation(needed.get()));
        }
        boolean shouldPrune = !host.isSnapshot()
                && (needed.isPresent()
                        || DirectoryReferences.mentions(
                                spec.target(), path.append(PREFIX).toString()));
        if (!shouldPrune) {
            writes.add(spec);
            return Transaction.of(spec.name(), writes);
        }
        DirectoryReferences references = new DirectoryReferences(host, path, spec.target());
        if (needed.isPresent()) {
            references.registerSpecPath().ifPresent(writes::add);
        }
        writes.add(spec);
        writes.addAll(planPruning(needed, references));
        return Transaction.of(spec.name(), writes);
    }

    /** Plans to remove a spec, and then to delete every unused directory, even if the spec is already gone. */
    public Transaction planRemoval(Write spec) throws IOException {
        List<Write> writes = new ArrayList<>(List.of(spec));
        writes.addAll(planPruning(Optional.empty(), new DirectoryReferences(host, path, spec.target())));
        return Transaction.of(spec.name(), writes);
    }

    /** Plans to clear every directory that nothing uses. */
    public Transaction planCleanup() throws IOException {
        return Transaction.of(
                path.toString(), planPruning(Optional.empty(), new DirectoryReferences(host, path, local(path))));
    }

    private List<Write> planPruning(Optional<PreparedDirectory> needed, DirectoryReferences references)
            throws IOException {
        OldDirectories old = new OldDirectories(path, local(path), references);
        return needed.isPresent() ? old.planRedirection(needed.get().path().name()) : old.planRemoval();
    }

    private Write planCreation(PreparedDirectory directory) throws IOException {
        if (host.isSnapshot() && !named) {
            throw Code.OPTION_INVALID.refusal(
                    Option.SNAPSHOT,
                    "this loader writes files for the host, which a snapshot cannot take",
                    "give " + Option.PREPARED_DIRECTORY.mention()
                            + " a path that this machine and the host will share");
        }
        // The name itself is not followed: after a downgrade, it is a link to the newer driver.
        return DirectoryWrites.creation(
                local(path).resolve(directory.path().name()), directory.path().toString(), directory.entries());
    }

    private Path local(HostPath onHost) throws IOException {
        return host.isSnapshot() ? Path.of(onHost.toString()) : new HostFiles(new Tree(host)).local(onHost);
    }
}
