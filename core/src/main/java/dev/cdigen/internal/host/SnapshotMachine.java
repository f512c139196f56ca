package dev.cdigen.internal.host;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;

/** A machine that answers from a snapshot. What was not recorded reads as absent or empty. */
public final class SnapshotMachine implements Machine {
    private final Recording recording;
    private final String fileName;

    private SnapshotMachine(Recording recording, String fileName) {
        this.fileName = fileName;
        this.recording = recording;
    }

    public static SnapshotMachine parse(String text, String fileName) {
        return new SnapshotMachine(SnapshotReader.read(text, fileName), fileName);
    }

    @Override
    public Optional<FileStatus> stat(HostPath path) {
        return Optional.ofNullable(recording.statuses().get(path));
    }

    /** Of a directory that was not listed, it gives the entries that were seen one by one. */
    @Override
    public List<String> list(HostPath directory) {
        List<String> names = recording.listings().get(directory);
        return names != null
                ? names
                : recording.statuses().keySet().stream()
                        .filter(path -> !path.isRoot() && path.parent().equals(directory))
                        .map(HostPath::name)
                        .sorted()
                        .toList();
    }

    @Override
    public byte[] read(HostPath file) {
        ByteBuffer content = recording.contents().get(file);
        byte[] copy = new byte[content == null ? 0 : content.limit()];
        if (content != null) {
            content.get(0, copy);
        }
        return copy;
    }

    @Override
    public Optional<Elf> elf(HostPath file) {
        return recording.elves().getOrDefault(file, Optional.empty());
    }

    @Override
    public Optional<String> digest(HostPath file) {
        return Optional.ofNullable(recording.digests().get(file));
    }

    @Override
    public boolean knows(HostPath path) {
        return recording.statuses().containsKey(path)
                || recording.absent().contains(path)
                || recording.isAbsentFromListing(path);
    }

    @Override
    public boolean knowsContent(HostPath path) {
        return recording.elves().containsKey(path)
                || recording.listings().containsKey(path)
                || recording.contents().containsKey(path);
    }

    @Override
    public Optional<GpuReport> nvidiaSmi(Optional<HostPath> installed) {
        return recording.nvidiaSmi(installed);
    }

    @Override
    public String toString() {
        return "Host.snapshot(" + fileName + ")";
    }
}
