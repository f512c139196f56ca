package dev.cdigen.internal.host;

import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** A machine that remembers its answers. For one thread. */
public final class Recorder extends ForwardingMachine {
    private final Snapshot snapshot = new Snapshot("scan");

    public Recorder(Machine source) {
        super(source);
    }

    /** Returns the snapshot file for all that has been asked so far. */
    public String text() {
        return SnapshotWriter.write(snapshot);
    }

    /** Returns the machine itself, for questions that need no record. */
    public Machine source() {
        return source;
    }

    /** Returns the directories that have been listed. */
    public List<HostPath> listedDirectories() {
        return snapshot.listings.keySet().stream().sorted().toList();
    }

    @Override
    public Optional<FileStatus> stat(HostPath path) throws IOException {
        Optional<FileStatus> status = source.stat(path);
        if (status.isPresent()) {
            snapshot.statuses.put(path, status.get());
            snapshot.absent.remove(path);
        } else if (source.knows(path)) {
            snapshot.absent.add(path);
        }
        return status;
    }

    @Override
    public List<String> list(HostPath directory) throws IOException {
        List<String> names = source.list(directory);
        if (source.knowsContent(directory)) {
            snapshot.listings.put(directory, names);
        }
        return names;
    }

    @Override
    public byte[] read(HostPath file) throws IOException {
        byte[] content = source.read(file);
        if (source.knowsContent(file)) {
            snapshot.contents.put(file, content.clone());
        }
        return content;
    }

    @Override
    public Optional<Elf> elf(HostPath file) throws IOException {
        Optional<Elf> elf = source.elf(file);
        if (source.knowsContent(file)) {
            snapshot.elves.put(file, elf);
        }
        return elf;
    }

    @Override
    public Optional<String> digest(HostPath file) throws IOException {
        Optional<String> digest = source.digest(file);
        digest.ifPresent(known -> snapshot.digests.put(file, known));
        return digest;
    }

    @Override
    public Optional<GpuReport> nvidiaSmi(Optional<HostPath> installed) throws IOException {
        if (snapshot.gpus.isEmpty()) {
            snapshot.gpus = source.nvidiaSmi(Optional.empty());
            snapshot.gpusOnDemand = false;
        }
        if (snapshot.gpus.isEmpty() && installed.isPresent()) {
            snapshot.gpus = source.nvidiaSmi(installed);
            snapshot.gpusOnDemand = true;
        }
        return snapshot.nvidiaSmi(installed);
    }
}
