package dev.cdigen.internal.setup;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Job;
import dev.cdigen.finding.Option;
import dev.cdigen.finding.Severity;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.engine.Engine;
import dev.cdigen.internal.engine.EngineName;
import dev.cdigen.internal.engine.Engines;
import dev.cdigen.internal.engine.Installation;
import dev.cdigen.internal.engine.Kubelet;
import dev.cdigen.internal.finding.Advice;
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
    /** Finds the engines. A rootless user's is not edited, nor is one that cannot be given a GPU unless it was named. */
    static HostEngines of(VisibleHost host, SetupChoices choices) throws IOException {
        List<Installation> all = Engines.findAnd(choices.engines(), host);
        List<Engine> skipped = skipped(choices);
        List<Installation> edited = all.stream()
                .filter(engine -> choices.engines().isEmpty() ? engine.canBeConfigured() : engine.isNamed())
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
                    "install and start Docker, podman or another, and set up again"
                            + Advice.asRoot(Job.SETUP.mention())));
        }
        if (choices.kubernetes()) {
            checkKubelet().ifPresent(findings::add);
        }
        return findings;
    }

    private static List<Engine> skipped(SetupChoices choices) {
        return Lists.map(
                choices.skippedEngines(),
                name -> EngineName.parse(name, Option.SKIPPED_ENGINES).engine());
    }

    /** Refuses a kubelet whose pods would get no GPU. One that is not installed yet may use any engine with CRI. */
    private Optional<Finding> checkKubelet() throws IOException {
        Optional<Kubelet> kubelet = Kubelet.on(host);
        Optional<Finding> fault = kubelet.isPresent() ? kubelet.get().check(all, host) : Optional.empty();
        if (fault.isPresent() || all.isEmpty() || all.stream().anyMatch(Engines::servesPods)) {
            return fault.map(finding -> Findings.withSeverity(Severity.ERROR, finding));
        }
        return Optional.of(Code.ENGINE_NOT_FOUND.at(
                Option.KUBERNETES,
                "no container engine for Kubernetes was found",
                "name it, as in " + Option.SETUP_ENGINES.with("containerd")));
    }
}
