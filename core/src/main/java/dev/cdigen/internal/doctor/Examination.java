package dev.cdigen.internal.doctor;

import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Job;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.engine.EngineName;
import dev.cdigen.internal.engine.Engines;
import dev.cdigen.internal.engine.Installation;
import dev.cdigen.internal.finding.Advice;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.finding.MarkedText;
import dev.cdigen.internal.finding.Mentions;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.oci.Catalog;
import dev.cdigen.linker.Image;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The facts that the checks share: a host's engines, their specs and the driver. Not thread-safe. */
public final class Examination {
    private static final String SET_UP = "set the host up" + Advice.asRoot(Job.SETUP.mention());
    private static final Set<Code> CURED_BY_SETUP =
            Set.of(Code.CONTAINERD_CDI_OFF, Code.DOCKER_CDI_OFF, Code.DOCKER_GPUS_UNAVAILABLE);

    private final VisibleHost host;
    private final RememberedSetup setup;
    private final DiscoverOptions discovery;
    private final Optional<Image> image;
    private final List<ExaminedEngine> engines = new ArrayList<>();
    private final boolean coversAllEngines;
    private final boolean isNixos;
    private final List<String> askedEngines = new ArrayList<>();
    private final ExaminedSpecs specs;
    private final DriverState driver;
    private final Map<String, DeliveredFiles> deliveredBySpec = new HashMap<>();

    /**
     * Reads the host.
     *
     * @param engineNames the engines to examine; none for those that are found
     * @param containerdConfig containerd's root config, if one was named
     */
    public Examination(
            Machine machine,
            SpecSource source,
            List<EngineName> engineNames,
            Optional<String> containerdConfig,
            DiscoverOptions discovery,
            Optional<Image> image)
            throws IOException {
        this.host = new VisibleHost(machine);
        this.setup = source instanceof SpecSource.LocalFile ? RememberedSetup.NONE : RememberedSetup.read(host);
        for (Installation installation : installations(engineNames, containerdConfig)) {
            engines.add(ExaminedEngine.read(installation));
        }
        this.discovery = setup.discovery(discovery);
        this.image = image;
        this.isNixos = host.isNixos();
        this.coversAllEngines = engineNames.isEmpty() && containerdConfig.isEmpty() && !host.isSnapshot();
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

    /** Returns whether the engines are all that were found, and not just some that the user named. */
    boolean coversAllEngines() {
        return coversAllEngines;
    }

    void noteAsked(ExaminedEngine engine) {
        askedEngines.add(engine.installation().name());
    }

    /** Returns the engines whose daemon has reported its settings to a check. */
    public List<String> askedEngines() {
        return List.copyOf(askedEngines);
    }

    public ExaminedSpecs specs() {
        return specs;
    }

    public DriverState driver() {
        return driver;
    }

    /** Returns the engines that read a spec. For a local file, which is not installed yet, that is all of them. */
    public List<ExaminedEngine> readersOf(ExaminedSpec spec) throws IOException {
        return Lists.filter(
                engines,
                engine -> spec.directory().isEmpty()
                        || engine.installation().isNamed()
                        || engine.specDirectories().isEmpty()
                        || engine.reads(spec.directory().get()));
    }

    /** Returns whether any engine can give containers a GPU without a spec. */
    public boolean needsNoSpec() throws IOException {
        return Lists.any(engines, engine -> engine.needsNoSpec());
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
            return (driver.isMismatched() ? "once the driver is ready, " : "") + "write the spec again"
                    + Advice.asRoot((options.length == 0 ? Job.REFRESH : Job.SETUP).with((Object[]) options));
        }
        if (isNixos && spec.isForGpus() && spec.directory().isPresent()) {
            return "write the spec again" + Advice.asRoot(Job.SETUP.with((Object[]) options));
        }
        return new GenerateAdvice(host.machine(), discovery).replacing(spec, driver, List.of(options));
    }

    /** Returns the fix for a host with no spec: setup, where that would serve the engines that were examined. */
    public String setUpOrGenerate(HostPath file) {
        boolean isUsual = file.parent().equals(Catalog.STATIC_SPEC_DIR) && discovery.equals(DiscoverOptions.defaults());
        return isUsual && !host.isSnapshot() && !engines().isEmpty() ? SET_UP : generate(file);
    }

    /** Returns the fix that writes a first spec. */
    public String generate(HostPath file) {
        return isNixos || setup.record().isPresent()
                ? SET_UP
                : "write a spec"
                        + Advice.asRoot(new GenerateAdvice(host.machine(), discovery).writing(file, List.of()));
    }

    /** Returns the findings with fixes that work on this host. Where it needs a set-up, that is the engines' fix too. */
    public List<Finding> advised(List<Finding> findings) throws IOException {
        if (isNixos) {
            return Lists.map(findings, NixosAdvice.on(host)::reword);
        }
        boolean needsSetup = coversAllEngines
                && setup.record().isEmpty()
                && Lists.any(findings, finding -> MarkedText.of(finding).fix().endsWith(SET_UP));
        return Lists.map(
                findings,
                finding -> needsSetup && isCuredBySetup(finding) ? Findings.withFix(finding, SET_UP) : finding);
    }

    /** Setup gives the usual settings to each engine that root may configure. */
    private static boolean isCuredBySetup(Finding finding) {
        String fix = MarkedText.of(finding).fix();
        List<Advice.Line> lines = Advice.parse(fix).lines();
        return CURED_BY_SETUP.stream().anyMatch(code -> code.matches(finding))
                && lines.size() == 1
                && lines.get(0).needsRoot()
                && Set.of(Option.ENGINE_NAME, Option.CONTAINERD_RELEASE, Option.CDI_ONLY)
                        .containsAll(Mentions.options(fix));
    }

    private List<Installation> installations(List<EngineName> names, Optional<String> config) throws IOException {
        if (names.isEmpty() && config.isEmpty()) {
            return host.isSnapshot() ? List.of() : setup.engines(host);
        }
        List<Installation> named = new ArrayList<>(Lists.map(names, name -> Engines.named(name, host)));
        if (config.isPresent()) {
            HostPath file = requireConfig(config.get());
            if (named.stream().noneMatch(Engines::isContainerd)) {
                named.add(Engines.containerdWith(file, host));
            }
            named.replaceAll(engine -> Engines.isContainerd(engine) ? engine.withConfig(file) : engine);
        }
        return named;
    }

    private HostPath requireConfig(String path) throws IOException {
        HostPath file = host.machine().requirePath(Option.DOCTOR_CONFIG, path);
        if (!host.isSnapshot() && host.lacks(file)) {
            throw Code.OPTION_INVALID.refusal(
                    Option.DOCTOR_CONFIG, file + " does not exist on the host", "write the path as that host sees it");
        }
        return file;
    }
}
