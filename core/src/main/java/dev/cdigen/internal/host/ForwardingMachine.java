package dev.cdigen.internal.host;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** A machine that passes every question on, for subclasses that watch some of them. */
public abstract class ForwardingMachine implements Machine {
    final Machine source;

    /** The questions about a path. Reading a file and reading its ELF headers both ask for its content. */
    enum Question {
        STATUS,
        LISTING,
        CONTENT
    }

    ForwardingMachine(Machine source) {
        this.source = source;
    }

    /** Is called before each question is passed on. */
    void watch(Question question, HostPath path) {}

    @Override
    public Optional<FileStatus> stat(HostPath path) throws IOException {
        watch(Question.STATUS, path);
        return source.stat(path);
    }

    @Override
    public List<String> list(HostPath directory) throws IOException {
        watch(Question.LISTING, directory);
        return source.list(directory);
    }

    @Override
    public byte[] read(HostPath file) throws IOException {
        watch(Question.CONTENT, file);
        return source.read(file);
    }

    @Override
    public Optional<Elf> elf(HostPath file) throws IOException {
        watch(Question.CONTENT, file);
        return source.elf(file);
    }

    @Override
    public Optional<Path> localPath(HostPath path) {
        return source.localPath(path);
    }

    @Override
    public Optional<String> digest(HostPath file) throws IOException {
        return source.digest(file);
    }

    @Override
    public boolean knows(HostPath path) {
        return source.knows(path);
    }

    @Override
    public boolean knowsContent(HostPath path) {
        return source.knowsContent(path);
    }

    @Override
    public HostPath requirePath(Object option, String path) {
        return source.requirePath(option, path);
    }

    @Override
    public Optional<GpuReport> nvidiaSmi(Optional<HostPath> installed) throws IOException {
        return source.nvidiaSmi(installed);
    }
}
