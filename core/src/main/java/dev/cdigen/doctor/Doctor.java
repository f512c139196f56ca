package dev.cdigen.doctor;

import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.internal.Findings;
import dev.cdigen.host.Host;
import dev.cdigen.host.internal.Machine;
import dev.cdigen.linker.Image;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Examines a host's driver, its CDI specs from any generator, and its engine's config. It writes nothing, needs no
 * root and runs nothing from an image. It is immutable.
 *
 * <pre>{@code
 * List<Finding> findings = Doctor.on(Host.local()).withEngine("podman:4.9.3").examine().findings();
 * }</pre>
 */
public final class Doctor {
    private final Host host;
    private final SpecSource specs;
    private final Optional<Engine> engine;
    private final Optional<String> config;
    private final DiscoverOptions discovery;
    private final Optional<Image> image;

    private Doctor(
            Host host,
            SpecSource specs,
            Optional<Engine> engine,
            Optional<String> config,
            DiscoverOptions discovery,
            Optional<Image> image) {
        this.host = host;
        this.specs = specs;
        this.engine = engine;
        this.config = config;
        this.discovery = discovery;
        this.image = image;
    }

    /** Returns a doctor for {@code host}, with every default. */
    public static Doctor on(Host host) {
        return new Doctor(
                host,
                SpecSource.USUAL,
                Optional.empty(),
                Optional.empty(),
                DiscoverOptions.defaults(),
                Optional.empty());
    }

    /**
     * Reads the specs in these directories of the host, of which a later one wins. The default, and what an empty list
     * means, is those that the engine reads, or else {@code /etc/cdi} and {@code /var/run/cdi}.
     */
    public Doctor withSpecDirectories(List<String> directories) {
        return new Doctor(host, new SpecSource.Directories(directories), engine, config, discovery, image);
    }

    /** Reads this one local file in place of any spec directory. */
    public Doctor withSpec(Path file) {
        return new Doctor(host, new SpecSource.LocalFile(file), engine, config, discovery, image);
    }

    /**
     * Names the engine that must read the specs. Without one, no spec is too new, and containerd's config is examined
     * if the host has one.
     *
     * @param nameAndRelease such as {@code podman:4.9.3}; the others are {@code containerd}, {@code docker} and
     *     {@code cri-o}
     * @throws CdiException if it is not of that form
     */
    public Doctor withEngine(String nameAndRelease) {
        return new Doctor(host, specs, Optional.of(Engine.parse(nameAndRelease)), config, discovery, image);
    }

    /** Names containerd's root config on the host. The default is {@code /etc/containerd/config.toml}, if it exists. */
    public Doctor withContainerdConfig(String path) {
        return new Doctor(host, specs, engine, Optional.of(path), discovery, image);
    }

    /** Says where the driver is and which GPUs are wanted, as for generating a spec. */
    public Doctor withDiscovery(DiscoverOptions options) {
        return new Doctor(host, specs, engine, config, options, image);
    }

    /** Also predicts what each spec does to a container of {@code unpacked}. */
    public Doctor withImage(Image unpacked) {
        return new Doctor(host, specs, engine, config, discovery, Optional.of(unpacked));
    }

    /**
     * Runs every check. A broken host is no failure: its faults are the findings, and so is a note of whatever this
     * user or a snapshot could not see.
     *
     * @throws CdiException if an option is wrong, such as an image's directory that is no root
     * @throws IOException if a local file that was named cannot be read
     */
    public Diagnosis examine() throws IOException {
        Survey survey = new Survey(Machine.of(host));
        EngineSetup setup = EngineSetup.read(survey, engine, config);
        GenerateLine generate = new GenerateLine(discovery);
        SpecSet found = specs.read(survey, setup.scans(), generate);
        List<Subject> subjects = found.subjects();
        Driver driver = Driver.find(survey, discovery, found);

        Findings findings = new Findings();
        findings.addAll(driver.findings());
        findings.addAll(found.findings());
        findings.addAll(found.absence(driver, setup, generate));
        for (Subject subject : subjects) {
            engine.flatMap(named -> named.refusal(subject)).ifPresent(findings::add);
            findings.addAll(setup.unscanned(subject));
            findings.addAll(check(subject, survey, driver));
        }
        for (Subject unread : found.unread()) {
            findings.addAll(setup.unscanned(unread));
        }
        if (engine.isEmpty()) {
            Engine.unnamed(subjects).ifPresent(findings::add);
        }
        if (setup.mayUseLists()) {
            findings.addAll(ListClashes.check(survey));
        }
        driver.inventory().ifPresent(now -> findings.addAll(new GpuChanges(now, discovery).in(found)));
        if (image.isPresent() && subjects.isEmpty()) {
            findings.add(Code.CHECK_SKIPPED.at(
                    "--image-root", "there is no spec to apply to the image", "name a valid one with --spec"));
        }
        findings.addAll(setup.findings(found));
        findings.addAll(survey.blindSpots());
        return new Diagnosis(findings.toList(), found.deviceNames(), setup.containerdConfig());
    }

    private List<Finding> check(Subject subject, Survey survey, Driver driver) throws IOException {
        List<Finding> badFiles = new ArrayList<>(StalePaths.ofMounts(subject, survey));
        List<Finding> findings = new ArrayList<>(StalePaths.ofNodes(subject, survey, driver));
        findings.addAll(HookPrograms.check(subject, survey));
        // With files gone or damaged, what the others lack and what an image meets only follow from that.
        if (badFiles.isEmpty()) {
            Delivery delivery = Delivery.of(subject, survey);
            Completeness.damage(subject, delivery, survey).ifPresent(badFiles::add);
            if (badFiles.isEmpty()) {
                findings.addAll(Completeness.check(subject, delivery, driver.inventory()));
                findings.addAll(new LibraryNeeds(subject, delivery, survey, driver.inventory()).check());
            }
        }
        findings.addAll(0, badFiles);
        findings.addAll(LoaderChecks.run(subject, survey, image.filter(unused -> badFiles.isEmpty())));
        if (image.isPresent() && !badFiles.isEmpty()) {
            findings.add(Code.CHECK_SKIPPED.at(
                    "--image-root",
                    subject.file().name()
                            + " was not applied to the image, as it mounts files that are gone or damaged",
                    "mend that first"));
        }
        findings.addAll(NodeAccess.check(subject, survey, engine));
        return findings;
    }
}
