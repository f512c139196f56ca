package dev.cdigen.internal.edit;

import java.io.IOException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Turns SIGTERM and Ctrl-C into an interruption of the work, and holds the JVM until that has cleaned up. */
final class OrderlyStop {
    private static final int PATIENCE_SECONDS = 10;

    private OrderlyStop() {}

    static <T> T during(LockFile.Work<T> work) throws IOException {
        Thread worker = Thread.currentThread();
        CountDownLatch finished = new CountDownLatch(1);
        Thread hook = new Thread(() -> stop(worker, finished), "cdigen-stop");
        unlessStopping(() -> Runtime.getRuntime().addShutdownHook(hook));
        try {
            return work.run();
        } finally {
            finished.countDown();
            unlessStopping(() -> Runtime.getRuntime().removeShutdownHook(hook));
        }
    }

    private static void stop(Thread worker, CountDownLatch finished) {
        worker.interrupt();
        try {
            finished.await(PATIENCE_SECONDS, TimeUnit.SECONDS);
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
