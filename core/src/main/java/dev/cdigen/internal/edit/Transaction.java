package dev.cdigen.internal.edit;

import dev.cdigen.change.FileChange;
import dev.cdigen.internal.collect.Lists;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Function;

/**
 * Writes that are made together, in order and under a lock. If one fails or the process is told to stop, the earlier
 * ones are taken back. A kill leaves the first few done, so the planner orders them such that the host works after each.
 */
public final class Transaction implements FileChange {
    /**
     * Plans from the files as they are now.
     *
     * @param <P> a plan that holds a transaction
     */
    public interface Planner<P> {
        P plan() throws IOException;
    }

    /** Gives every write, a journal's own among them, once it is known which directories they will create. */
    interface Schedule {
        List<? extends Write> writes(List<Path> newDirectories) throws IOException;
    }

    private final String name;
    private final List<Write> writes;
    private final List<LockFile> locks;
    private final Schedule schedule;
    private final List<Path> unwantedDirectories;

    Transaction(
            String name,
            List<? extends Write> writes,
            List<LockFile> locks,
            Schedule schedule,
            List<Path> unwantedDirectories) {
        this.name = name;
        this.writes = List.copyOf(writes);
        this.locks = locks;
        this.schedule = schedule;
        this.unwantedDirectories = unwantedDirectories;
    }

    public static Transaction of(Write write) throws IOException {
        return of(write.name(), List.of(write));
    }

    /** Returns a transaction that keeps no record. {@link UndoJournal} makes those that can be undone later. */
    public static Transaction of(String name, List<? extends Write> writes) throws IOException {
        return new Transaction(name, writes, Lists.map(writes, Write::lock), newDirectories -> writes, List.of());
    }

    /** Returns one transaction that makes this one's writes and then those of {@code next}, with both journals. */
    public Transaction then(Transaction next) {
        return new Transaction(
                name,
                Lists.concat(writes, next.writes),
                Lists.concat(locks, next.locks),
                newDirectories -> Lists.concat(schedule.writes(newDirectories), next.schedule.writes(newDirectories)),
                Lists.concat(unwantedDirectories, next.unwantedDirectories));
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public boolean isNeeded() {
        return writes.stream().anyMatch(Write::isNeeded);
    }

    @Override
    public String diff() {
        return Lists.join("", writes, Write::diff);
    }

    /** Returns whether a file would change, counting the undo record, which {@link #isNeeded} does not. */
    public boolean writesAnything() throws IOException {
        return schedule.writes(List.of()).stream().anyMatch(Write::isNeeded);
    }

    public List<Write> writes() {
        return writes;
    }

    @Override
    public List<FileChange> parts() {
        return Lists.map(writes, write -> new Part(write, this::apply));
    }

    /** Returns the writes that are needed, as parts of the {@code plan} that holds this transaction. */
    public List<FileChange> neededParts(Part.Whole plan) {
        return Lists.map(Lists.filter(writes, Write::isNeeded), write -> new Part(write, plan));
    }

    @Override
    public void apply() throws IOException {
        applyAfresh(this, () -> this, Function.identity());
    }

    /**
     * Waits for the lock, plans again so that no edit made meanwhile is lost, and carries out that plan.
     *
     * @return the plan that was carried out; {@code first} if that had nothing to do
     */
    public static <P> P applyAfresh(P first, Planner<P> planner, Function<P, Transaction> transactionOf)
            throws IOException {
        Transaction expected = transactionOf.apply(first);
        if (expected.isIdle()) {
            return first;
        }
        // Looked for now, since taking the lock may create some.
        List<Path> newDirectories =
                Directories.missingAbove(Lists.map(expected.schedule.writes(List.of()), Write::target));
        List<Path> deletedIfEmpty = Lists.concat(newDirectories, expected.unwantedDirectories);
        return OrderlyStop.during(() -> {
            try {
                return LockFile.holding(expected.locks, () -> {
                    try {
                        P current = planner.plan();
                        performAll(transactionOf.apply(current).schedule.writes(newDirectories));
                        return current;
                    } finally {
                        Directories.deleteEmpty(deletedIfEmpty);
                    }
                });
            } finally {
                // Only those that held a lock are left until now, since the next run may be writing in the others.
                Directories.deleteEmpty(Lists.filter(
                        deletedIfEmpty,
                        directory -> expected.locks.stream().anyMatch(lock -> lock.isBelow(directory))));
            }
        });
    }

    /** A lock file that is lying about means a killed run, whose temporary files are still to be cleared. */
    private boolean isIdle() throws IOException {
        return !writesAnything() && locks.stream().noneMatch(LockFile::isPresent);
    }

    private static void performAll(List<? extends Write> writes) throws IOException {
        // A killed run's files may be what fills the disk.
        deleteLeftovers(writes);
        Deque<Write.Rollback> done = new ArrayDeque<>();
        try {
            for (Write write : writes) {
                if (write.isNeeded()) {
                    done.push(perform(write));
                    // A rename, a link or a deletion does not notice an interruption by itself.
                    if (Thread.currentThread().isInterrupted()) {
                        throw AtomicFile.failureOf(write.name(), new InterruptedIOException());
                    }
                }
            }
        } catch (IOException | RuntimeException failure) {
            rollBack(done, failure);
            throw failure;
        } finally {
            deleteLeftovers(writes);
        }
    }

    private static Write.Rollback perform(Write write) throws IOException {
        try {
            return write.perform();
        } catch (IOException e) {
            throw AtomicFile.failureOf(write.name(), e);
        }
    }

    private static void deleteLeftovers(List<? extends Write> writes) throws IOException {
        for (Write write : writes) {
            AtomicFile.cleanUp(write.entry());
        }
    }

    private static void rollBack(Deque<Write.Rollback> done, Exception failure) {
        try {
            for (Write.Rollback rollback : done) {
                rollback.run();
            }
        } catch (IOException another) {
            failure.addSuppressed(another);
        }
    }
}
