package dev.cdigen.internal.host;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;

/** A machine that notes each question to which a snapshot has no true answer. For one thread. */
public final class GapWatch extends ForwardingMachine {
    private final SortedSet<HostPath> gaps = new TreeSet<>();

    public GapWatch(Machine source) {
        super(source);
    }

    /** Returns the paths that were asked about and not recorded. */
    public List<HostPath> gaps() {
        return List.copyOf(gaps);
    }

    @Override
    public Optional<FileStatus> stat(HostPath path) throws IOException {
        note(path, source.knows(path));
        return source.stat(path);
    }

    @Override
    public List<String> list(HostPath directory) throws IOException {
        note(directory, source.knowsContent(directory));
        return source.list(directory);
    }

    @Override
    public byte[] read(HostPath file) throws IOException {
        note(file, source.knowsContent(file));
        return source.read(file);
    }

    @Override
    public Optional<Elf> elf(HostPath file) throws IOException {
        note(file, source.knowsContent(file));
        return source.elf(file);
    }

    private void note(HostPath path, boolean known) {
        if (!known) {
            gaps.add(path);
        }
    }
}
