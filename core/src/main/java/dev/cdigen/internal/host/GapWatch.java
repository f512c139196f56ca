package dev.cdigen.internal.host;

import java.util.List;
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
    void watch(Question question, HostPath path) {
        boolean known = question == Question.STATUS ? source.knows(path) : source.knowsContent(path);
        if (!known) {
            gaps.add(path);
        }
    }
}
