package dev.cdigen.internal.containerd;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Job;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.edit.HostFiles;
import dev.cdigen.internal.edit.UndoJournal;
import dev.cdigen.internal.host.Glob;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.host.Tree;
import dev.cdigen.internal.text.ReleaseNumber;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A root config and the files that it imports, as they are on a host or as they would be after some edits. It reads
 * each file once, so it serves one task on one thread.
 */
public final class ConfigTree {
    public static final HostPath DEFAULT_ROOT = HostPath.of("/etc/containerd/config.toml");

    private static final int MAX_LENGTH = 256 << 10;
    private static final int MAX_FILES = 500;
    private final Tree tree;
    private final HostPath root;

    /** The release that runs, if it is known. */
    private final Optional<ReleaseNumber> releaseNumber;

    /** By real path, as is {@link #edited}: one file may be reached by several names. */
    private final Map<HostPath, Optional<String>> onDisk;

    private final Map<HostPath, Optional<String>> edited;
    private final Set<HostPath> editedNames;
    private final Map<HostPath, ConfigFile> parsed = new HashMap<>();

    /** Starts at {@code root}. A release that is not supported counts as unknown. */
    public ConfigTree(Machine machine, HostPath root, Optional<ReleaseNumber> releaseNumber) {
        this(
                new Tree(machine),
                root,
                releaseNumber.filter(number -> Release.of(number).isPresent()),
                new HashMap<>(),
                Map.of(),
                Set.of());
    }

    private ConfigTree(
            Tree tree,
            HostPath root,
            Optional<ReleaseNumber> releaseNumber,
            Map<HostPath, Optional<String>> onDisk,
            Map<HostPath, Optional<String>> edited,
            Set<HostPath> editedNames) {
        this.tree = tree;
        this.root = root;
        this.releaseNumber = releaseNumber;
        this.onDisk = onDisk;
        this.edited = edited;
        this.editedNames = editedNames;
    }

    public Tree host() {
        return tree;
    }

    public HostPath root() {
        return root;
    }

    /** Returns the release that runs, if it is known. */
    Optional<Release> release() {
        return releaseNumber.flatMap(Release::of);
    }

    Release releaseOrNewest() {
        return release().orElse(Release.V2_3);
    }

    /** Returns another config of the same host, as it is on disk. */
    public ConfigTree startingAt(HostPath other) {
        return new ConfigTree(tree.machine(), other, releaseNumber);
    }

    /** Returns how a finding names a job on this config. */
    public String job(Job job, List<Object> options) {
        Stream<Object> config = root.equals(DEFAULT_ROOT) ? Stream.empty() : Stream.of(Option.CONFIG.with(root));
        Stream<String> release = releaseNumber.map(Option.CONTAINERD_RELEASE::with).stream();
        return job.with(
                Stream.concat(Stream.concat(config, release), options.stream()).toArray());
    }

    /** Refuses a root that does not exist, unless it is the default one. Any other path is more likely a typo. */
    public ConfigTree requireRoot() throws IOException {
        if (!root.equals(DEFAULT_ROOT) && text(root).isEmpty()) {
            throw Code.IO_FAILED.refusal(
                    root,
                    "no such file",
                    "check " + Option.CONFIG.mention() + "; to start a new config there, create it empty");
        }
        return this;
    }

    /** Returns the tree in which {@code path} holds {@code text}, or is deleted if there is none. */
    public ConfigTree with(HostPath path, Optional<String> text) throws IOException {
        Map<HostPath, Optional<String>> texts = new HashMap<>(edited);
        texts.put(realPath(path), text);
        Set<HostPath> names = new LinkedHashSet<>(editedNames);
        names.add(path);
        return new ConfigTree(tree, root, releaseNumber, onDisk, texts, names);
    }

    public ConfigTree with(ConfigFile file) throws IOException {
        return with(file.path(), Optional.of(file.text()));
    }

    /** Returns the tree as it will be read once the edits are on disk, with its keys on their new lines. */
    public ConfigTree written() {
        Map<HostPath, Optional<String>> texts = new HashMap<>(onDisk);
        texts.putAll(edited);
        return new ConfigTree(tree, root, releaseNumber, texts, Map.of(), editedNames);
    }

    /** Returns the files given to {@link #with}, in the order in which they first were. */
    public List<HostPath> editedFiles() {
        return List.copyOf(editedNames);
    }

    /** Returns whether the edits leave a file of their own at {@code path}. */
    public boolean willWrite(HostPath path) throws IOException {
        return editedNames.contains(path) && text(path).isPresent();
    }

    /** Returns where {@code path} is, or would be created, once its links are followed. */
    public HostPath realPath(HostPath path) throws IOException {
        return files().realPath(path);
    }

    public HostFiles files() {
        return new HostFiles(tree);
    }

    public UndoJournal journal() {
        return new UndoJournal(files(), root);
    }

    /** Returns a file's exact text, byte-order mark included; nothing if it does not exist. */
    public Optional<String> text(HostPath path) throws IOException {
        Optional<String> text = edited.get(realPath(path));
        return text != null ? text : textOnDisk(path);
    }

    private Optional<String> textOnDisk(HostPath path) throws IOException {
        HostPath real = realPath(path);
        Optional<String> text = onDisk.get(real);
        if (text == null) {
            text = tree.find(path).isEmpty()
                    ? Optional.empty()
                    : Optional.of(decode(path, tree.machine().read(real)));
            onDisk.put(real, text);
        }
        return text;
    }

    /** Returns a file; an empty one if it does not exist. Lines are those on disk, where a refusal leaves them. */
    public ConfigFile file(HostPath path) throws IOException {
        ConfigFile file = parsed.get(path);
        if (file == null) {
            String text = text(path).orElse("");
            if (text.length() > MAX_LENGTH) {
                throw Code.LIMIT_EXCEEDED.refusal(
                        path, "larger than " + (MAX_LENGTH >> 10) + " KiB", "check that it is the right file");
            }
            file = ConfigFile.parse(path, text);
            if (edited.containsKey(realPath(path))) {
                file = new ConfigFile(
                        path, file.toml().placedAsIn(textOnDisk(path).orElse("")));
            }
            parsed.put(path, file);
        }
        return file;
    }

    /** Returns the files in the order in which {@code release} loads them: breadth first, each once. */
    public List<ConfigFile> load(Release release) throws IOException {
        Map<HostPath, ConfigFile> loaded = new LinkedHashMap<>();
        Deque<HostPath> pending = new ArrayDeque<>(List.of(root));
        while (!pending.isEmpty()) {
            HostPath path = pending.removeFirst();
            if (!loaded.containsKey(path)) {
                if (loaded.size() == MAX_FILES) {
                    throw Code.LIMIT_EXCEEDED.refusal(
                            root, "imports more than " + MAX_FILES + " files", "narrow its imports");
                }
                ConfigFile file = file(path);
                loaded.put(path, file);
                for (String entry : file.strings(Keys.IMPORTS)) {
                    pending.addAll(entry.contains("*") ? matches(file, entry, release) : List.of(named(file, entry)));
                }
            }
        }
        return List.copyOf(loaded.values());
    }

    public boolean loads(Release release, HostPath path) throws IOException {
        return Lists.any(load(release), file -> realPath(file.path()).equals(realPath(path)));
    }

    /** Returns the first version declared. A config that is free to have any counts as 2, which every release reads. */
    public int version() throws IOException {
        return load(Release.V2_3).stream()
                .mapToInt(ConfigFile::version)
                .filter(version -> version != 0)
                .findFirst()
                .orElse(file(root).isVersionFree() ? 2 : 1);
    }

    /** Returns the release that was named, or else all that honour the config's version. */
    public List<Release> releases() throws IOException {
        if (release().isPresent()) {
            return List.of(release().get());
        }
        int version = version();
        // The early 1.6 and 1.7 releases differ only in how they resolve a relative pattern.
        boolean hasRelativePattern = load(Release.V2_3).stream()
                .flatMap(file -> file.strings(Keys.IMPORTS).stream())
                .anyMatch(entry -> entry.contains("*") && !entry.startsWith("/"));
        return Stream.of(Release.values())
                .filter(release -> release.honours(version))
                .filter(release -> hasRelativePattern || !release.globsFromWorkingDirectory())
                .toList();
    }

    public EffectiveConfig effective(Release release) throws IOException {
        return new EffectiveConfig(release, load(release));
    }

    private HostPath named(ConfigFile importer, String entry) throws IOException {
        HostPath path = importer.path().parent().resolve(entry);
        if (text(path).isEmpty()) {
            throw Code.CONTAINERD_IMPORT_MISSING.refusal(
                    importer.locate(Keys.IMPORTS),
                    "the import " + path + " does not exist, so containerd will not start",
                    "create it, or take it out of imports");
        }
        return path;
    }

    private SortedSet<HostPath> matches(ConfigFile importer, String entry, Release release) throws IOException {
        // A service's working directory is /.
        HostPath start = release.globsFromWorkingDirectory()
                ? HostPath.ROOT
                : importer.path().parent();
        HostPath pattern = start.resolve(entry);
        SortedSet<HostPath> matches = new TreeSet<>(tree.glob(pattern));
        for (HostPath path : editedNames) {
            if (text(path).isEmpty()) {
                matches.remove(path);
            } else if (Glob.matches(pattern.name(), path.name())
                    && realPath(pattern.parent()).equals(realPath(path.parent()))) {
                matches.add(pattern.parent().append(path.name()));
            }
        }
        return matches;
    }

    /** Refuses other encodings, since an edit would not give their bytes back. */
    private static String decode(HostPath path, byte[] bytes) {
        String text = new String(bytes, UTF_8);
        int damage = Arrays.mismatch(bytes, text.getBytes(UTF_8));
        if (damage >= 0) {
            long line =
                    1 + IntStream.range(0, damage).filter(i -> bytes[i] == '\n').count();
            throw Code.CONTAINERD_CONFIG_INVALID.refusal(
                    path + ":" + line, "not UTF-8, as TOML must be", "save the file as UTF-8");
        }
        return text;
    }
}
