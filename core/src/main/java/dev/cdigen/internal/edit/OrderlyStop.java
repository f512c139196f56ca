package dev.cdigen.internal.edit;

import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Turns SIGTERM and Ctrl-C into an interruption of the work, and holds the JVM until that has cleaned up. */
final class OrderlyStop {
    private static final Duration USUAL_TIMEOUT = Duration.ofSeconds(10);

    private OrderlyStop() {}

    static <T> T during(LockFile.Work<T> work) throws IOException {
        return during(USUAL_TIMEOUT, work);
    }

    /** Holds the JVM for at most {@code timeout}. */
    static <T> T during(Duration timeout, LockFile.Work<T> work) throws IOException {
        Thread worker = Thread.currentThread();
        CountDownLatch finished = new CountDownLatch(1);
        Thread hook = new Thread(() -> stop(worker, finished, timeout), "cdigen-stop");
        unlessStopping(() -> Runtime.getRuntime().addShutdownHook(hook));
        try {
            return work.run();
        } finally {
            finished.countDown();
            unlessStopping(() -> Runtime.getRuntime().removeShutdownHook(hook));
        }
    }

    private static void stop(Thread worker, CountDownLatch finished, Duration timeout) {
        worker.interrupt();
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
