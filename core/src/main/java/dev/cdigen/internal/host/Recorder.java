package dev.cdigen.internal.host;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;

/** A machine that remembers its answers. For one thread. */
public final class Recorder extends ForwardingMachine {
    private Recording recording = Recording.empty();

    public Recorder(Machine source) {
        super(source);
    }

    /** Returns the snapshot file for all that has been asked so far. */
    public String text() {
        return SnapshotWriter.write(recording);
    }

    /** Returns the machine itself, for questions that need no record. */
    public Machine source() {
        return source;
    }

    /** Returns the directories that have been listed. */
    public List<HostPath> listedDirectories() {
        return recording.listings().keySet().stream().sorted().toList();
    }

    @Override
    public Optional<FileStatus> stat(HostPath path) throws IOException {
        Optional<FileStatus> status = source.stat(path);
        if (status.isPresent()) {
            recording.statuses().put(path, status.get());
            recording.absent().remove(path);
        } else if (source.knows(path)) {
            recording.absent().add(path);
        }
        return status;
    }

    @Override
    public List<String> list(HostPath directory) throws IOException {
        List<String> names = source.list(directory);
        if (source.knowsContent(directory)) {
            recording.listings().put(directory, names);
        }
        return names;
    }

    @Override
    public byte[] read(HostPath file) throws IOException {
        byte[] content = source.read(file);
        if (source.knowsContent(file)) {
            recording.contents().put(file, ByteBuffer.wrap(content.clone()));
        }
        return content;
    }

    @Override
    public Optional<Elf> elf(HostPath file) throws IOException {
        Optional<Elf> elf = source.elf(file);
        if (source.knowsContent(file)) {
            recording.elves().put(file, elf);
        }
        return elf;
    }

    @Override
    public Optional<String> digest(HostPath file) throws IOException {
        Optional<String> digest = source.digest(file);
        digest.ifPresent(known -> recording.digests().put(file, known));
        return digest;
    }

    @Override
    public Optional<GpuReport> nvidiaSmi(Optional<HostPath> installed) throws IOException {
        if (recording.gpus().isEmpty()) {
            recording = recording.withGpus(source.nvidiaSmi(Optional.empty()), false);
        }
        if (recording.gpus().isEmpty() && installed.isPresent()) {
            recording = recording.withGpus(source.nvidiaSmi(installed), true);
        }
        return recording.nvidiaSmi(installed);
    }
}
