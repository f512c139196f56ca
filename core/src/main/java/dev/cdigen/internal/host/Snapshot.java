package dev.cdigen.internal.host;

import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The answers that a machine gave, and a machine that gives them again. A path is present, absent, or not recorded;
 * what was not recorded reads as absent or empty. {@link Recorder} or {@link SnapshotReader} fills it, and it does not
 * change once it is handed out.
 */
public final class Snapshot implements Machine {
    final Map<HostPath, FileStatus> statuses = new HashMap<>();

    /** Each path that was looked up and not found. */
    final Set<HostPath> absent = new HashSet<>();

    /** All the names in a directory, which shows any other name to be absent. */
    final Map<HostPath, List<String>> listings = new HashMap<>();

    final Map<HostPath, byte[]> contents = new HashMap<>();

    /** Each file whose headers were read, and what they said if it is ELF. */
    final Map<HostPath, Optional<Elf>> elves = new HashMap<>();

    /** The SHA-256 of the files that were compared. */
    final Map<HostPath, String> digests = new HashMap<>();

    /** What {@code nvidia-smi} said, if it was asked. */
    Optional<GpuReport> gpus = Optional.empty();

    /** Whether that was the host's own program, which answers only where {@code /proc} is not enough. */
    boolean gpusOnDemand;

    private final String fileName;

    Snapshot(String fileName) {
        this.fileName = fileName;
    }

    public static Snapshot parse(String text, String fileName) {
        return SnapshotReader.read(text, fileName);
    }

    @Override
    public Optional<FileStatus> stat(HostPath path) {
        return Optional.ofNullable(statuses.get(path));
    }

    /** Of a directory that was not listed, it gives the entries that were seen one by one. */
    @Override
    public List<String> list(HostPath directory) {
        List<String> names = listings.get(directory);
        return names != null
                ? names
                : statuses.keySet().stream()
                        .filter(path -> !path.isRoot() && path.parent().equals(directory))
                        .map(HostPath::name)
                        .sorted()
                        .toList();
    }

    @Override
    public byte[] read(HostPath file) {
        return contents.getOrDefault(file, new byte[0]).clone();
    }

    @Override
    public Optional<Elf> elf(HostPath file) {
        return elves.getOrDefault(file, Optional.empty());
    }

    @Override
    public Optional<String> digest(HostPath file) {
        return Optional.ofNullable(digests.get(file));
    }

    @Override
    public boolean knows(HostPath path) {
        return statuses.containsKey(path) || absent.contains(path) || isAbsentFromListing(path);
    }

    @Override
    public boolean knowsContent(HostPath path) {
        return elves.containsKey(path) || listings.containsKey(path) || contents.containsKey(path);
    }

    /** Answers as the machine did. A scan tries every mode, and so may run a program that a Jetson's spec does not. */
    @Override
    public Optional<GpuReport> nvidiaSmi(Optional<HostPath> installed) {
        return gpusOnDemand && installed.isEmpty() ? Optional.empty() : gpus;
    }

    boolean isAbsentFromListing(HostPath path) {
        List<String> names = listings.get(path.parent());
        return names != null && Collections.binarySearch(names, path.name()) < 0;
    }

    @Override
    public String toString() {
        return "Host.snapshot(" + fileName + ")";
    }
}
