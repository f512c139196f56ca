package dev.cdigen.internal.proof;

import dev.cdigen.doctor.Proof;
import dev.cdigen.doctor.Trial;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Job;
import dev.cdigen.internal.edit.ScratchDirectory;
import dev.cdigen.internal.engine.Engine;
import dev.cdigen.internal.engine.EngineConfig;
import dev.cdigen.internal.engine.Engines;
import dev.cdigen.internal.engine.Installation;
import dev.cdigen.internal.engine.ProgramPath;
import dev.cdigen.internal.engine.User;
import dev.cdigen.internal.finding.Advice;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.VisibleHost;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Finds each engine's client on the local host, and runs its proof. It serves once.
 *
 * <p>Containers, images and a scratch directory are named {@code cdigen-proof-PID-...}, so that the next proof can
 * remove what a killed one left. Each command of an engine has one minute, and after a timeout that engine starts no
 * further container.
 */
public final class Prover {
    /** The start of the name of all that a proof creates. */
    static final String NAME = "cdigen-proof";

    static final String USUAL_KIND = "nvidia.com/gpu";

    /**
     * An engine to try.
     *
     * @param config nothing if it cannot be read
     */
    public record Subject(Installation engine, Optional<EngineConfig> config) {}

    private final VisibleHost host;
    private final String kind;
    private final String name;
    private final boolean isRestartPending;
    private final List<Trial> trials = new ArrayList<>();
    private final List<Finding> findings = new ArrayList<>();

    /**
     * The containers ask for all of the host's GPUs, or else for the first.
     *
     * @param devices the CDI names of those
     * @param isRestartPending whether a request that an engine does not know yet counts as not tried
     */
    public Prover(VisibleHost host, List<String> devices, boolean isRestartPending) {
        List<String> usual = devices.stream()
                .filter(device -> device.startsWith(USUAL_KIND + "="))
                .toList();
        List<String> candidates = usual.isEmpty() ? devices : usual;
        String[] parts = candidates.stream()
                .filter(device -> device.endsWith("=all"))
                .findFirst()
                .or(() -> candidates.stream().findFirst())
                .orElse("=all")
                .split("=", 2);
        this.host = host;
        this.kind = parts[0];
        this.name = parts[1];
        this.isRestartPending = isRestartPending;
    }

    public Proof prove(List<Subject> subjects, Duration timeout) throws IOException {
        Optional<ProbeImage> image = ProbeImage.of(host.tree());
        for (Subject subject : subjects) {
            Optional<String> obstacle = image.isEmpty()
                    ? Optional.of("the probe needs a host with glibc, on x86-64 or aarch64")
                    : obstacle(subject);
            if (obstacle.isPresent()) {
                skip(subject.engine(), "a container", obstacle.get());
                continue;
            }
            Proof proof = ScratchDirectory.during(
                    NAME, scratch -> prove(subject, new Workspace(scratch, image.orElseThrow(), timeout)));
            trials.addAll(proof.trials());
            findings.addAll(proof.findings());
            if (Engines.isContainerd(subject.engine())) {
                skip(subject.engine(), "a pod", "only a kubelet should start one");
            }
        }
        if (trials.stream().allMatch(trial -> trial.outcome() == Trial.Outcome.NOT_TRIED)) {
            findings.add(Code.PROOF_NOT_RUN.at(
                    "proof",
                    "no container was started, so nothing is proved",
                    "start Docker, podman or containerd, and set the host up" + Advice.asRoot(Job.SETUP.mention())));
        }
        return new Proof(trials, findings);
    }

    private Proof prove(Subject subject, Workspace workspace) throws IOException {
        Installation engine = subject.engine();
        EngineConfig config = subject.config().orElseThrow();
        HostPath program = findClient(engine).orElseThrow();
        Client client = switch (clientName(engine)) {
            case "podman" -> ImageClient.podman(engine, config, program, workspace);
            case "docker" ->
                ImageClient.docker(engine, config, program, engine.socket().orElseThrow(), workspace);
            default -> new CtrClient(engine, config, program, engine.socket().orElseThrow(), workspace);
        };
        return new EngineProof(engine.name(), client, workspace, isRestartPending).run(client.requests(kind, name));
    }

    /** Returns why this process cannot start a container with the engine, if it cannot. */
    private Optional<String> obstacle(Subject subject) throws IOException {
        Installation engine = subject.engine();
        String client = clientName(engine);
        long uid = host.peek(HostPath.of("/proc/self")).orElseThrow().status().uid();
        // Docker serves whoever may use its socket. The others run the container as their caller.
        boolean mayBeShared = client.equals("docker") && engine.user().isEmpty();
        String runAsOwner = "run this as " + engine.user().map(User::name).orElse("root");
        if (client.equals("cri-o") || engine.has(Engine.Trait.CONFINED)) {
            return Optional.of("it has no client that can run the test image");
        }
        if (!mayBeShared && uid != engine.user().map(User::uid).orElse(0L)) {
            return Optional.of(runAsOwner);
        }
        if (!client.equals("podman")) {
            Optional<Path> socket = engine.socket().map(path -> Path.of(path.toString()));
            if (socket.isEmpty() || Files.notExists(socket.get())) {
                return Optional.of(engine.daemon().isEmpty() ? "it is not running" : "it listens on no Unix socket");
            }
            if (!Files.isWritable(socket.get())) {
                return Optional.of(runAsOwner);
            }
        }
        if (subject.config().isEmpty()) {
            return Optional.of("its config cannot be read");
        }
        return findClient(engine).isEmpty() ? Optional.of(client + " is not installed") : Optional.empty();
    }

    private static String clientName(Installation engine) {
        return Engines.isContainerd(engine) ? "ctr" : engine.engine().facts().name();
    }

    /** Prefers the client beside the daemon's program, which is of its release. */
    private Optional<HostPath> findClient(Installation engine) throws IOException {
        List<HostPath> directories = new ArrayList<>();
        engine.program().map(HostPath::parent).ifPresent(directories::add);
        directories.addAll(ProgramPath.USUAL.directories());
        return new ProgramPath(directories).find(clientName(engine), host);
    }

    private void skip(Installation engine, String request, String reason) {
        trials.add(new Trial(engine.name(), request, Trial.Outcome.NOT_TRIED, List.of(), reason));
    }
}
