package dev.cdigen.internal.doctor;

import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.finding.Job;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.linker.Image;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The facts that the checks share: a host's engines, their specs and the driver. Not thread-safe. */
public final class Examination {
    private final VisibleHost host;
    private final RememberedSetup setup;
    private final DiscoverOptions discovery;
    private final Optional<Image> image;
    private final List<ExaminedEngine> engines;
    private final ExaminedSpecs specs;
    private final DriverState driver;
    private final Map<String, DeliveredFiles> deliveredBySpec = new HashMap<>();

    public Examination(
            VisibleHost host,
            List<ExaminedEngine> engines,
            SpecSource source,
            RememberedSetup setup,
            DiscoverOptions discovery,
            Optional<Image> image)
            throws IOException {
        this.host = host;
        this.setup = setup;
        this.discovery = setup.discovery(discovery);
        this.image = image;
        this.engines = engines;
        this.specs = source.read(host, engines);
        this.driver = DriverState.find(host, this.discovery, specs);
    }

    public VisibleHost host() {
        return host;
    }

    public RememberedSetup setup() {
        return setup;
    }

    public DiscoverOptions discovery() {
        return discovery;
    }

    public Optional<Image> image() {
        return image;
    }

    public List<ExaminedEngine> engines() {
        return engines;
    }

    public ExaminedSpecs specs() {
        return specs;
    }

    public DriverState driver() {
        return driver;
    }

    /** Returns the engines that read a spec. For a local file, which is not installed yet, that is all of them. */
    public List<ExaminedEngine> readersOf(ExaminedSpec spec) throws IOException {
        List<ExaminedEngine> readers = new ArrayList<>();
        for (ExaminedEngine engine : engines) {
            if (spec.directory().isEmpty()
                    || engine.installation().isNamed()
                    || engine.specDirectories().isEmpty()
                    || engine.reads(spec.directory().get())) {
                readers.add(engine);
            }
        }
        return readers;
    }

    /** Returns whether any engine can give containers a GPU without a spec. */
    public boolean needsNoSpec() throws IOException {
        for (ExaminedEngine engine : engines) {
            if (engine.needsNoSpec()) {
                return true;
            }
        }
        return false;
    }

    public DeliveredFiles delivered(ExaminedSpec spec) throws IOException {
        DeliveredFiles delivered = deliveredBySpec.get(spec.file().name());
        if (delivered == null) {
            delivered = DeliveredFiles.of(spec, host);
            deliveredBySpec.put(spec.file().name(), delivered);
        }
        return delivered;
    }

    /** Returns the fix for a spec that no longer fits its host, with more options for the job if it takes any. */
    public String regenerate(ExaminedSpec spec, String... options) {
        if (setup.rewrites(spec) && !driver.hasLostGpuOf(spec)) {
            return "run " + (options.length == 0 ? Job.REFRESH : Job.SETUP).with((Object[]) options);
        }
        return new GenerateAdvice(host.machine(), discovery).replacing(spec, driver, List.of(options));
    }

    /** Returns the job that writes a first spec. */
    public String generate(HostPath file) {
        return setup.record().isPresent()
                ? Job.SETUP.mention()
                : new GenerateAdvice(host.machine(), discovery).writing(file, List.of());
    }
}
