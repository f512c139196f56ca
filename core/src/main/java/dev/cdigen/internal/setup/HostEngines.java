package dev.cdigen.internal.setup;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Job;
import dev.cdigen.finding.Option;
import dev.cdigen.finding.Severity;
import dev.cdigen.internal.engine.Engine;
import dev.cdigen.internal.engine.EngineConfig;
import dev.cdigen.internal.engine.EngineName;
import dev.cdigen.internal.engine.Engines;
import dev.cdigen.internal.engine.Installation;
import dev.cdigen.internal.engine.Kubelet;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.VisibleHost;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A host's engines, as setup treats them.
 *
 * @param all those that must be able to read the spec, whether found or named
 * @param edited those whose config is setup's to edit
 */
record HostEngines(VisibleHost host, List<Installation> all, List<Installation> edited) {
    /** Finds the engines. A rootless user's is not edited, nor is one without CDI unless it was named. */
    static HostEngines of(VisibleHost host, SetupChoices choices) throws IOException {
        List<Installation> all = Engines.findAnd(choices.engines(), host);
        List<Engine> skipped = skipped(choices);
        List<Installation> edited = all.stream()
                .filter(engine -> choices.engines().isEmpty() ? engine.hasCdi() : engine.isNamed())
                .filter(engine -> engine.user().isEmpty() && !skipped.contains(engine.engine()))
                .toList();
        return new HostEngines(host, all, edited);
    }

    static Installation named(String name, VisibleHost host) throws IOException {
        return Engines.named(EngineName.parse(name, Option.SETUP_ENGINES), host);
    }

    /** Returns what the operator should know of the engines, beyond what editing them reports. */
    List<Finding> check(SetupChoices choices) throws IOException {
        List<Finding> findings = new ArrayList<>();
        if (all.isEmpty()) {
            findings.add(Code.ENGINE_NOT_FOUND.at(
                    Option.SETUP_ENGINES,
                    "no container engine was found",
                    "install and start one, and run " + Job.SETUP.mention() + " again"));
        }
        if (choices.kubernetes()) {
            checkKubelet().ifPresent(findings::add);
        }
        for (Installation engine : choices.takeOver() ? List.<Installation>of() : edited) {
            EngineNeeds.config(engine)
                    .filter(config -> !engine.has(Engine.Trait.CONFINED))
                    .flatMap(config -> config.nvidiaRuntimes().stream().findFirst())
                    .ifPresent(runtime -> findings.add(Code.TOOLKIT_IN_USE.at(
                            runtime.program().location().orElse(engine.name()),
                            engine.name() + " still names NVIDIA's runtime",
                            "before you remove NVIDIA's toolkit, run " + Job.SETUP.with(Option.SETUP_TAKE_OVER))));
        }
        for (Installation engine : all) {
            if (!engine.hasCdi()) {
                checkToolkitDependence(engine, choices).ifPresent(findings::add);
            }
        }
        return findings;
    }

    /** Warns if an engine has no CDI and relies on NVIDIA's toolkit. Doctor passes it, so the user might uninstall that. */
    private static Optional<Finding> checkToolkitDependence(Installation engine, SetupChoices choices)
            throws IOException {
        Optional<EngineConfig> config = EngineNeeds.config(engine);
        if (config.isEmpty() || engine.has(Engine.Trait.CONFINED)) {
            return Optional.empty();
        }
        boolean served = engine.needsNoSpec(config.get());
        boolean depends = served || !config.get().nvidiaRuntimes().isEmpty();
        boolean isSelected = choices.engines().isEmpty() && !skipped(choices).contains(engine.engine());
        if (depends && isSelected && choices.takeOver()) {
            return Optional.of(Code.UNSUPPORTED.at(
                    engine.name(),
                    engine + " has no CDI, and so cannot do without NVIDIA's toolkit",
                    engine.upgradeAdvice() + ", or keep the toolkit and add "
                            + Option.SKIPPED_ENGINES.with(
                                    engine.engine().facts().name())));
        }
        return served && isSelected
                ? Optional.of(Findings.softened(Code.SPEC_VERSION.at(
                        engine.name(),
                        engine + " has no CDI, so its containers get a GPU only through NVIDIA's toolkit",
                        engine.upgradeAdvice())))
                : Optional.empty();
    }

    private static List<Engine> skipped(SetupChoices choices) {
        return choices.skippedEngines().stream()
                .map(name -> EngineName.parse(name, Option.SKIPPED_ENGINES).engine())
                .toList();
    }

    /** Refuses a kubelet whose pods would get no GPU. One that is not installed yet may use any engine with CRI. */
    private Optional<Finding> checkKubelet() throws IOException {
        Optional<Kubelet> kubelet = Kubelet.on(host);
        Optional<Finding> fault = kubelet.isPresent() ? kubelet.get().check(all, host) : Optional.empty();
        if (fault.isPresent() || all.isEmpty() || all.stream().anyMatch(HostEngines::servesAKubelet)) {
            return fault.map(finding -> Findings.withSeverity(Severity.ERROR, finding));
        }
        return Optional.of(Code.ENGINE_NOT_FOUND.at(
                Option.KUBERNETES,
                "no engine that a kubelet uses was found",
                "name it, as in " + Option.SETUP_ENGINES.with("containerd")));
    }

    private static boolean servesAKubelet(Installation engine) {
        return Engines.isContainerd(engine) || engine.name().equals("cri-o");
    }
}
