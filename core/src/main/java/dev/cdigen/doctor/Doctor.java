package dev.cdigen.doctor;

import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Option;
import dev.cdigen.host.Host;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.doctor.Checks;
import dev.cdigen.internal.doctor.Examination;
import dev.cdigen.internal.doctor.ExaminedSpec;
import dev.cdigen.internal.doctor.SpecSource;
import dev.cdigen.internal.engine.EngineName;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.proof.Prover;
import dev.cdigen.linker.Image;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * Examines a host's driver, its CDI specs from any generator, and its engines' configs. Only {@link #prove} writes
 * anything or needs root. It is immutable.
 *
 * <pre>{@code
 * List<Finding> findings = Cdi.doctor(Host.local()).withEngine("podman:4.9.3").examine().findings();
 * }</pre>
 */
public final class Doctor {
    /** CUDA can take most of a minute to start on many GPUs without persistence mode. */
    private static final Duration CONTAINER_TIMEOUT = Duration.ofMinutes(2);

    private final Host host;
    private final SpecSource specs;
    private final List<EngineName> engines;
    private final Optional<String> config;
    private final DiscoverOptions discovery;
    private final Optional<Image> image;

    private Doctor(
            Host host,
            SpecSource specs,
            List<EngineName> engines,
            Optional<String> config,
            DiscoverOptions discovery,
            Optional<Image> image) {
        this.host = host;
        this.specs = specs;
        this.engines = engines;
        this.config = config;
        this.discovery = discovery;
        this.image = image;
    }

    /** Returns a doctor for {@code host}, with every default. */
    public static Doctor on(Host host) {
        return new Doctor(
                host, SpecSource.USUAL, List.of(), Optional.empty(), DiscoverOptions.defaults(), Optional.empty());
    }

    /**
     * Reads the specs in these directories of the host, of which a later one wins. The default, and what an empty list
     * means, is those that the engine reads, or else {@code /etc/cdi} and {@code /var/run/cdi}.
     */
    public Doctor withSpecDirectories(List<String> directories) {
        return new Doctor(host, new SpecSource.Directories(directories), engines, config, discovery, image);
    }

    /** Reads this one local file in place of any spec directory. */
    public Doctor withSpec(Path file) {
        return new Doctor(host, new SpecSource.LocalFile(file), engines, config, discovery, image);
    }

    /**
     * Names the one engine to examine. The default is every engine that the host is found to use.
     *
     * @param nameAndRelease {@code containerd}, {@code cri-o}, {@code docker}, {@code k3s}, {@code podman} or
     *     {@code rke2}; then perhaps the user who runs it rootless, and its release: {@code podman@alice:4.9.3}
     * @throws CdiException if it is not of that form
     */
    public Doctor withEngine(String nameAndRelease) {
        return withEngines(List.of(nameAndRelease));
    }

    /** Names the engines to examine, each as for {@link #withEngine}. An empty list means the default. */
    public Doctor withEngines(List<String> names) {
        List<EngineName> parsed = Lists.map(names, name -> EngineName.parse(name, Option.ENGINE));
        return new Doctor(host, specs, parsed, config, discovery, image);
    }

    /** Names containerd's root config on the host. The default is {@code /etc/containerd/config.toml}, if it exists. */
    public Doctor withContainerdConfig(String path) {
        return new Doctor(host, specs, engines, Optional.of(path), discovery, image);
    }

    /** Says where the driver is and which GPUs are wanted, as for generating a spec, on top of what setup remembers. */
    public Doctor withDiscovery(DiscoverOptions options) {
        return new Doctor(host, specs, engines, config, options, image);
    }

    /** Also predicts what each spec does to a container of {@code unpacked}. */
    public Doctor withImage(Image unpacked) {
        return new Doctor(host, specs, engines, config, discovery, Optional.of(unpacked));
    }

    /**
     * Runs every check. A broken host throws nothing: its problems are findings, and so is whatever could not be
     * checked.
     *
     * @throws CdiException if an option is wrong, such as an image's directory that is no root
     * @throws IOException if a local file that was named cannot be read
     */
    public Diagnosis examine() throws IOException {
        Examination examination = new Examination(Machine.of(host), specs, engines, config, discovery, image);
        return new Diagnosis(Checks.runAll(examination), examination);
    }

    /** As {@link #prove(Duration)}, with two minutes for each container. */
    public Proof prove() throws IOException {
        return prove(CONTAINER_TIMEOUT);
    }

    /**
     * Starts a real container that initialises CUDA, in each way of asking each running engine for GPUs. It needs no
     * network and no image, and removes what it creates, also when it is interrupted. A failure is a finding.
     *
     * @param timeout how long each container may take
     * @throws CdiException unless the host is {@link Host#local}, or if a local spec file was named
     */
    public Proof prove(Duration timeout) throws IOException {
        return prove(timeout, false);
    }

    /** As {@link #prove()}, for engines that await a restart: a request that they do not know yet counts as not tried. */
    public Proof proveBeforeRestart() throws IOException {
        return prove(CONTAINER_TIMEOUT, true);
    }

    private Proof prove(Duration timeout, boolean isRestartPending) throws IOException {
        Machine machine = Machine.of(host);
        if (!machine.isLocal() || specs instanceof SpecSource.LocalFile) {
            throw Code.OPTION_INVALID.refusal(
                    machine.isLocal() ? Option.DOCTOR_SPEC : machine.isSnapshot() ? Option.SNAPSHOT : Option.ROOT,
                    "containers can be started only on this machine, with the specs that its engines read",
                    "leave this option out");
        }
        Examination examination = new Examination(machine, specs, engines, config, discovery, Optional.empty());
        List<String> devices = examination.specs().inForce().stream()
                .filter(ExaminedSpec::isForGpus)
                .flatMap(spec -> spec.deviceNames().stream())
                .filter(name -> !name.endsWith("=none"))
                .toList();
        List<Prover.Subject> subjects =
                Lists.map(examination.engines(), engine -> new Prover.Subject(engine.installation(), engine.config()));
        Proof proof = new Prover(examination.host(), devices, isRestartPending).prove(subjects, timeout);
        return new Proof(proof.trials(), examination.advised(proof.findings()));
    }
}
