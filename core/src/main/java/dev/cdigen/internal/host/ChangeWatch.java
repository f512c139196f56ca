package dev.cdigen.internal.host;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A machine that can tell later, without reading a file again, whether what it answered still holds. */
public final class ChangeWatch extends ForwardingMachine {
    private interface Question {
        Object ask() throws IOException;
    }

    private record Answered(Question question, Object answer) {}

    private final List<Answered> answers = new ArrayList<>();

    public ChangeWatch(Machine source) {
        super(source);
    }

    /** Returns whether any answer so far would now be another. */
    public boolean hasChanged() {
        return answers.stream().anyMatch(old -> !answer(old.question()).equals(old.answer()));
    }

    @Override
    public Optional<FileStatus> stat(HostPath path) throws IOException {
        watch(() -> source.stat(path));
        return source.stat(path);
    }

    @Override
    public List<String> list(HostPath directory) throws IOException {
        watch(() -> source.list(directory));
        return source.list(directory);
    }

    @Override
    public byte[] read(HostPath file) throws IOException {
        watch(() -> fileVersion(file));
        return source.read(file);
    }

    @Override
    public Optional<Elf> elf(HostPath file) throws IOException {
        watch(() -> fileVersion(file));
        return source.elf(file);
    }

    /** Records the answer before the caller reads, so that a change between the two is not missed. */
    private void watch(Question question) {
        answers.add(new Answered(question, answer(question)));
    }

    private Object fileVersion(HostPath file) throws IOException {
        Optional<Path> local = localPath(file);
        return local.isEmpty() ? file : Files.readAttributes(local.get(), "fileKey,lastModifiedTime,size");
    }

    private static Object answer(Question question) {
        try {
            return question.ask();
        } catch (IOException failure) {
            return failure.getClass();
        }
    }
}
