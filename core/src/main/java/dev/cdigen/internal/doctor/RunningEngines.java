package dev.cdigen.internal.doctor;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.engine.Installation;
import dev.cdigen.internal.engine.Kubelet;
import dev.cdigen.internal.engine.RuncDeviceRules;
import dev.cdigen.internal.engine.RunningEngine;
import dev.cdigen.internal.host.HostPath;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Checks that the engines run with what their files say, and that no kubelet or daemon went unexamined. */
final class RunningEngines {
    private RunningEngines() {}

    static List<Finding> check(ExaminedEngine engine, Examination examination) throws IOException {
        if (engine.config().isEmpty() || examination.specs().isOneFile()) {
            return List.of();
        }
        List<Finding> findings = new ArrayList<>();
        RunningEngine.check(engine.installation(), engine.config().get()).ifPresent(findings::add);
        if (engine.installation().daemon().isPresent() && findings.stream().allMatch(Code.RESTART_PENDING::matches)) {
            examination.noteAsked(engine);
        }
        List<HostPath> nodes = Lists.flatMap(
                examination.specs().inForce(), spec -> Lists.map(spec.essentialNodes(), ExaminedSpec::source));
        RuncDeviceRules.check(engine.installation(), engine.config().get(), nodes)
                .ifPresent(findings::add);
        return findings;
    }

    /** A user who names the engines has asked about those alone. */
    static List<Finding> checkNoneIsMissed(Examination examination) throws IOException {
        if (!examination.coversAllEngines() || examination.specs().isOneFile()) {
            return List.of();
        }
        List<Installation> engines = Lists.map(examination.engines(), ExaminedEngine::installation);
        List<Finding> findings = new ArrayList<>(RunningEngine.unexamined(engines));
        Optional<Kubelet> kubelet = Kubelet.on(examination.host());
        // A root with no engine, and no word of a socket, is a partial copy of a host.
        boolean isPartial = engines.isEmpty() && !examination.host().machine().isLocal();
        if (kubelet.isPresent() && (kubelet.get().socket().isPresent() || !isPartial)) {
            kubelet.get().check(engines, examination.host()).ifPresent(findings::add);
        }
        return findings;
    }
}
