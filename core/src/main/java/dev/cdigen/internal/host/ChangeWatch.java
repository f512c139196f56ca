package dev.cdigen.internal.host;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A machine that can tell later, without reading a file again, whether what it answered still holds. */
public final class ChangeWatch extends ForwardingMachine {
    private record Answered(Question question, HostPath path, Object answer) {}

    private final List<Answered> answers = new ArrayList<>();

    public ChangeWatch(Machine source) {
        super(source);
    }

    /** Returns whether any answer so far would now be another. */
    public boolean hasChanged() {
        return answers.stream()
                .anyMatch(old -> !answer(old.question(), old.path()).equals(old.answer()));
    }

    /** Records the answer before the caller reads, so that a change between the two is not missed. */
    @Override
    void watch(Question question, HostPath path) {
        answers.add(new Answered(question, path, answer(question, path)));
    }

    private Object answer(Question question, HostPath path) {
        try {
            return switch (question) {
                case STATUS -> source.stat(path);
                case LISTING -> source.list(path);
                case CONTENT -> fileVersion(path);
            };
        } catch (IOException failure) {
            return failure.getClass();
        }
    }

    private Object fileVersion(HostPath file) throws IOException {
        Optional<Path> local = localPath(file);
        return local.isEmpty() ? file : Files.readAttributes(local.get(), "fileKey,lastModifiedTime,size");
    }
}
