package dev.cdigen.internal.setup;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cdigen.internal.edit.Entries;
import dev.cdigen.internal.edit.Write;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Tree;
import dev.cdigen.internal.oci.Catalog;
import dev.cdigen.internal.spec.SpecFile;
import dev.cdigen.internal.state.SetupRecord;
import dev.cdigen.internal.text.Json;
import dev.cdigen.internal.text.JsonObject;
import dev.cdigen.internal.text.Members;
import dev.cdigen.internal.text.SyntaxException;
import dev.cdigen.internal.text.Text;
import dev.cdigen.spec.SpecFormat;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * The specs that setup or refresh wrote and nobody has changed since. Only these may be replaced without a backup.
 *
 * <p>Their checksums are in a file beside them. It therefore vanishes with them at a reboot, and outlasts the loss of
 * {@code /etc/cdigen}.
 */
final class OwnSpecs {
    private static final String CHECKSUMS = "cdigen.checksums";
    private static final int VERSION = 1;

    /**
     * The writes of the checksums, which hold for whatever a kill leaves.
     *
     * @param beforeSpecs lists the old specs and the new
     * @param afterSpecs drops the old ones, if any are replaced
     */
    record ChecksumWrites(Write beforeSpecs, Optional<Write> afterSpecs) {}

    private final Entries entries;
    private final Tree tree;
    private final Set<HostPath> directories = new LinkedHashSet<>();
    private final SortedMap<HostPath, String> texts = new TreeMap<>();
    private final Set<HostPath> checked = new HashSet<>();

    /**
     * Reads the default spec directories.
     *
     * @param recorded where the last run is known to have written. If that has no checksums, as after release 0.2.0, a
     *     spec there counts as ours if it has exactly the form that cdigen writes.
     */
    OwnSpecs(Entries entries, Optional<HostPath> recorded) throws IOException {
        this.entries = entries;
        this.tree = entries.files().tree();
        for (HostPath directory : Catalog.USUAL_DIRECTORIES) {
            directories.add(entries.files().realPath(directory));
        }
        recorded.ifPresent(directories::add);
        for (HostPath directory : directories) {
            read(directory, recorded.equals(Optional.of(directory)));
        }
    }

    /** Returns the real paths of the directories that were read. */
    List<HostPath> directories() {
        return List.copyOf(directories);
    }

    Set<HostPath> files() {
        return texts.keySet();
    }

    /** Returns whether a checksum shows that the file is ours, and not its form alone. */
    boolean isChecked(HostPath file) {
        return checked.contains(file);
    }

    List<HostPath> filesIn(HostPath directory) {
        return files().stream().filter(file -> file.parent().equals(directory)).toList();
    }

    boolean hasChecksums(HostPath directory) throws IOException {
        return entries.exists(directory.append(CHECKSUMS));
    }

    /** Plans the checksums for a run that replaces our specs in {@code directory} with these texts. */
    ChecksumWrites planChecksums(HostPath directory, Collection<String> next) throws IOException {
        Set<String> both = new HashSet<>(next);
        filesIn(directory).forEach(file -> both.add(texts.get(file)));
        return new ChecksumWrites(
                checksumsOf(directory, both),
                next.containsAll(both) ? Optional.empty() : Optional.of(checksumsOf(directory, next)));
    }

    Write planChecksumRemoval(HostPath directory) throws IOException {
        return entries.removal(directory.append(CHECKSUMS));
    }

    /** Plans to delete our specs and their checksums from every other directory than {@code kept}. */
    List<Write> planRemovalOutside(HostPath kept) throws IOException {
        List<Write> writes = new ArrayList<>();
        for (HostPath directory : directories) {
            if (!directory.equals(kept)
                    && (hasChecksums(directory) || !filesIn(directory).isEmpty())) {
                for (HostPath file : filesIn(directory)) {
                    writes.add(entries.removal(file));
                }
                writes.add(planChecksumRemoval(directory));
            }
        }
        return writes;
    }

    private Write checksumsOf(HostPath directory, Collection<String> specs) throws IOException {
        String text = Members.with("version", VERSION)
                .and("sha256", specs.stream().map(Text::sha256).sorted().toList())
                .toJson();
        return entries.text(directory.append(CHECKSUMS), text, true);
    }

    private void read(HostPath directory, boolean isRecorded) throws IOException {
        Optional<List<String>> checksums =
                tree.text(directory.append(CHECKSUMS)).flatMap(OwnSpecs::parse);
        if (checksums.isEmpty() && !isRecorded) {
            return;
        }
        for (String name : tree.list(directory)) {
            HostPath file = directory.append(name);
            if ((name.equals(SpecFiles.MAIN) || SetupRecord.isFurtherSpec(file))
                    && tree.findEntry(file)
                            .filter(found -> found.status().isFile())
                            .isPresent()) {
                String text = new String(tree.machine().read(file), UTF_8);
                if (checksums.isPresent() ? checksums.get().contains(Text.sha256(text)) : hasOwnForm(text)) {
                    texts.put(file, text);
                    checksums.ifPresent(matching -> checked.add(file));
                }
            }
        }
    }

    /** Returns nothing for a file that is damaged or a later release's. */
    private static Optional<List<String>> parse(String text) {
        try {
            JsonObject root = new JsonObject(Json.parse(text));
            return root.number("version") == VERSION ? Optional.of(root.texts("sha256")) : Optional.empty();
        } catch (SyntaxException damaged) {
            return Optional.empty();
        }
    }

    private static boolean hasOwnForm(String text) {
        return SpecFile.parse(text, "")
                .spec()
                .filter(spec -> spec.text(SpecFormat.JSON).equals(text))
                .isPresent();
    }
}
