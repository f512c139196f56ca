package dev.cdigen.internal.plugin;

import dev.cdigen.finding.CdiException;
import dev.cdigen.internal.gpu.PciGpu;
import dev.cdigen.internal.gpu.ProcDriver;
import dev.cdigen.internal.host.GpuDetails;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.host.VisibleHost;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Decides when to take a {@link NodeSurvey}, and takes it on another thread, since {@code nvidia-smi} hangs on a failed
 * GPU. A survey wakes the GPUs and keeps them from being reset, so none is taken without a reason.
 */
final class Surveyor implements AutoCloseable {
    /** Between surveys while a GPU is faulty. It doubles with each one that fails, as a hung program may never end. */
    private static final Duration RECOVERY_INTERVAL = Duration.ofSeconds(30);

    private static final int MAX_DOUBLINGS = 4;

    /** Between surveys of GPUs that can be divided. Nothing else shows that MIG was turned on, or a fabric joined. */
    private static final Duration MIG_INTERVAL = Duration.ofSeconds(60);

    /** A quick answer is waited for, so that an old Xid of a GPU that has been reset since is never published. */
    private static final Duration QUICK_ANSWER = Duration.ofSeconds(2);

    /** A survey, and when it began. It says nothing about an error that came later. */
    record Result(NodeSurvey survey, Duration started) {}

    private final Machine machine;
    private final Callable<NodeSurvey> survey;
    private @Nullable FutureTask<Result> running;
    private @Nullable NodeSurvey last;
    private Duration lastEnded = Duration.ZERO;
    private List<String> lastOutline = List.of();
    private boolean wanted = true;
    private int failures;

    Surveyor(Machine machine, Callable<NodeSurvey> survey) {
        this.machine = machine;
        this.survey = survey;
    }

    /** Starts a survey if one is due, and returns any that has ended. */
    Optional<Result> poll(Duration now, boolean faultsChanged, boolean hasFaults)
            throws IOException, InterruptedException {
        VisibleHost host = new VisibleHost(machine);
        List<String> outline = ProcDriver.outline(host);
        wanted |= faultsChanged || !outline.equals(lastOutline);
        lastOutline = outline;
        Duration timeout = Duration.ZERO;
        if (running == null) {
            if (!wanted && !isDue(host, now.minus(lastEnded), hasFaults)) {
                return Optional.empty();
            }
            wanted = false;
            running = new FutureTask<>(() -> new Result(survey.call(), now));
            Thread thread = new Thread(running, "GPU survey");
            thread.setDaemon(true);
            thread.start();
            timeout = QUICK_ANSWER;
        }
        Optional<Result> result = await(running, timeout);
        if (result.isPresent()) {
            running = null;
            last = result.get().survey();
            lastEnded = now;
            failures = last.findings().isEmpty() ? 0 : failures + 1;
        }
        return result;
    }

    @Override
    public void close() {
        if (running != null) {
            running.cancel(true);
        }
    }

    private boolean isDue(VisibleHost host, Duration age, boolean hasFaults) throws IOException {
        if (hasFaults || last == null || !last.isComplete()) {
            int doublings = Math.min(Math.max(failures - 1, 0), MAX_DOUBLINGS);
            return age.compareTo(RECOVERY_INTERVAL.multipliedBy(1L << doublings)) >= 0;
        }
        if (age.compareTo(MIG_INTERVAL) < 0) {
            return false;
        }
        boolean anyCanBeDivided = false;
        for (GpuDetails gpu : last.report().gpus()) {
            if (PciGpu.isSuspended(host, gpu.card().bus())) {
                return false;
            }
            anyCanBeDivided |= gpu.migCapable().orElse(false);
        }
        return anyCanBeDivided;
    }

    private static Optional<Result> await(FutureTask<Result> task, Duration timeout)
            throws IOException, InterruptedException {
        try {
            return Optional.of(task.get(timeout.toMillis(), TimeUnit.MILLISECONDS));
        } catch (TimeoutException stillRunning) {
            return Optional.empty();
        } catch (ExecutionException e) {
            if (e.getCause() instanceof IOException failure) {
                throw failure;
            }
            throw e.getCause() instanceof CdiException refusal ? refusal : new IllegalStateException(e.getCause());
        }
    }
}
