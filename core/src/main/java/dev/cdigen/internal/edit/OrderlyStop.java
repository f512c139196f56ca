package dev.cdigen.internal.edit;

import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Turns SIGTERM, SIGHUP and Ctrl-C into an interruption of the work, and holds the JVM until that has cleaned up. */
public final class OrderlyStop {
    /** Enough for an engine's restart that times out, and for the one after its rollback. */
    public static final Duration SYSTEMD_TIMEOUT = Duration.ofMinutes(10);

    private static final Duration USUAL_TIMEOUT = Duration.ofSeconds(10);

    /** Work that has no result. */
    public interface Action {
        void run() throws IOException;
    }

    /** A thread that no signal interrupts. */
    private static final class Finisher extends Thread {
        Finisher(Runnable work) {
            super(work, "cdigen-finish");
        }
    }

    private OrderlyStop() {}

    static <T> T during(Work<T> work) throws IOException {
        return during(USUAL_TIMEOUT, work);
    }

    /** Holds the JVM for at most {@code timeout}. */
    public static <T> T during(Duration timeout, Work<T> work) throws IOException {
        return during(timeout, () -> {}, work);
    }

    /** Also runs {@code onSignal} as the wait begins, in another thread. */
    public static <T> T during(Duration timeout, Runnable onSignal, Work<T> work) throws IOException {
        Thread worker = Thread.currentThread();
        if (worker instanceof Finisher) {
            return work.run();
        }
        CountDownLatch finished = new CountDownLatch(1);
        Runnable stop = () -> {
            worker.interrupt();
            onSignal.run();
            await(finished, timeout);
        };
        Thread hook = new Thread(stop, "cdigen-stop");
        unlessStopping(() -> Runtime.getRuntime().addShutdownHook(hook));
        try {
            return work.run();
        } finally {
            finished.countDown();
            unlessStopping(() -> Runtime.getRuntime().removeShutdownHook(hook));
        }
    }

    /**
     * Runs an action to its end even if this thread is interrupted, and keeps the interrupt flag. The action runs in another
     * thread, so it must need no lock that the caller holds. Only an enclosing {@link #during} makes the JVM wait for it.
     */
    public static void finish(Action action) throws IOException {
        finishAndGet(() -> {
            action.run();
            return action;
        });
    }

    /** Does what {@link #finish} does, and returns the result. */
    public static <T> T finishAndGet(Work<T> work) throws IOException {
        try {
            // Unlike get(), join() waits through an interruption.
            return CompletableFuture.supplyAsync(() -> runUnchecked(work), task -> new Finisher(task).start())
                    .join();
        } catch (CompletionException wrapped) {
            if (wrapped.getCause() instanceof IOException failure) {
                throw failure;
            }
            throw wrapped.getCause() instanceof RuntimeException failure ? failure : wrapped;
        }
    }

    private static <T> T runUnchecked(Work<T> work) {
        try {
            return work.run();
        } catch (IOException e) {
            throw new CompletionException(e);
        }
    }

    private static void await(CountDownLatch finished, Duration timeout) {
        try {
            finished.await(timeout.toSeconds(), TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private static void unlessStopping(Runnable change) {
        try {
            change.run();
        } catch (IllegalStateException alreadyStopping) {
            // The hooks are running, and their list is closed.
        }
    }
}
