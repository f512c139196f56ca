package dev.cdigen.internal.proof;

import dev.cdigen.doctor.Proof;
import dev.cdigen.doctor.Trial;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Job;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.finding.Advice;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.Subprocess;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Tries each request of one engine, and then clears up. It serves once. */
final class EngineProof {
    private static final int CLEARING_ROUNDS = 4;

    /** A daemon may finish creating a container after its client was killed. */
    private static final int SETTLING_MILLIS = 500;

    private final String engine;
    private final Client client;
    private final Workspace workspace;
    private final boolean isRestartPending;
    private final List<Trial> trials = new ArrayList<>();
    private final List<Finding> findings = new ArrayList<>();
    private int containers;

    /** Why no further container is started; empty while they are. */
    private String halt = "";

    EngineProof(String engine, Client client, Workspace workspace, boolean isRestartPending) {
        this.engine = engine;
        this.client = client;
        this.workspace = workspace;
        this.isRestartPending = isRestartPending;
    }

    Proof run(List<Request> requests) throws IOException {
        boolean isFinished = false;
        try {
            // A container that a killed run left may be holding the GPU.
            client.clear();
            if (requests.stream().anyMatch(request -> request.obstacle().isEmpty())) {
                prepare();
            }
            for (Request request : requests) {
                attempt(request.unless(!halt.isEmpty(), halt), requests);
            }
            isFinished = halt.isEmpty();
        } finally {
            clear(isFinished);
        }
        return new Proof(trials, findings);
    }

    private void prepare() throws IOException {
        ProbeReport report = new ProbeReport(client.prepare());
        if (!report.run().succeeded()) {
            halt = "the engine takes no container";
            findings.add(fail("a container", report, report.timedOut() ? Cause.HANG : Cause.NO_CONTAINERS));
        }
    }

    private void attempt(Request request, List<Request> all) throws IOException {
        String typed = client.runCommand() + " " + String.join(" ", request.options());
        if (!request.obstacle().isEmpty()) {
            trials.add(new Trial(engine, typed, Trial.Outcome.NOT_TRIED, List.of(), request.obstacle()));
            return;
        }
        ProbeReport report = start(request.options());
        if (report.passed()) {
            trials.add(new Trial(engine, typed, Trial.Outcome.PASSED, report.gpus(), "CUDA " + report.cudaVersion()));
            return;
        }
        Cause cause = diagnose(report);
        if (isRestartPending && cause.equals(Cause.NOT_RESTARTED)) {
            trials.add(new Trial(engine, typed, Trial.Outcome.NOT_TRIED, List.of(), "it needs the restart"));
            return;
        }
        if (cause.equals(Cause.HANG) || cause.equals(Cause.NO_CONTAINERS)) {
            halt = cause.text();
        }
        // The toolkit has ways that never work, such as --gpus on a Jetson, and setup did not promise those.
        boolean isOptional = request.isToolkits()
                && halt.isEmpty()
                && all.stream()
                        .anyMatch(
                                other -> !other.isToolkits() && other.obstacle().isEmpty());
        findings.add(isOptional ? Findings.softened(fail(typed, report, Cause.TOOLKIT)) : fail(typed, report, cause));
    }

    private ProbeReport start(List<String> options) throws IOException {
        return new ProbeReport(client.run(workspace.scratch().name() + "-" + ++containers, options));
    }

    /** Narrows the cause down by running the probe without a GPU, or without a container. */
    private Cause diagnose(ProbeReport report) throws IOException {
        if (report.timedOut()) {
            return Cause.HANG;
        }
        if (!report.started() && !start(List.of()).started()) {
            return Cause.NO_CONTAINERS;
        }
        Optional<String> failure = report.driverFailure().filter(text -> text.startsWith("in cu"));
        return Cause.of(report.message(), failure.isPresent() && failure.equals(failureOnHost()));
    }

    private Optional<String> failureOnHost() throws IOException {
        String probe = workspace.image().unpack(workspace.scratch(), "host") + ProbeImage.PROBE;
        Subprocess run = workspace.runContainer(
                workspace.image().variables(), workspace.image().hostLoader(), probe);
        return new ProbeReport(run).driverFailure();
    }

    private Finding fail(String typed, ProbeReport report, Cause cause) {
        trials.add(new Trial(engine, typed, Trial.Outcome.FAILED, report.gpus(), report.message()));
        return Code.PROOF_FAILED.at(
                engine, typed + " failed: " + report.message() + "; likely cause: " + cause.text(), cause.fix());
    }

    /** Clears until nothing is found. An interruption, which is the very reason to clear, is held back until then. */
    private void clear(boolean isSettled) throws IOException {
        boolean interrupted = Thread.interrupted();
        List<String> found = List.of();
        for (int round = 0; round < CLEARING_ROUNDS; round++) {
            try {
                Thread.sleep(isSettled && round < 2 ? 0 : SETTLING_MILLIS);
                found = client.clear();
                if (found.isEmpty()) {
                    break;
                }
            } catch (InterruptedException | InterruptedIOException e) {
                interrupted = true;
                Thread.interrupted();
            }
        }
        if (!found.isEmpty()) {
            findings.add(Code.PROOF_LEFTOVER.at(
                    engine,
                    "the engine did not remove " + String.join(", ", found),
                    "once the engine and the driver answer, try again" + Advice.asRoot(Job.DOCTOR.with(Option.RUN))));
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
