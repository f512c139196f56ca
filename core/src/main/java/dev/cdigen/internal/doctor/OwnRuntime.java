package dev.cdigen.internal.doctor;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Job;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.engine.Installation;
import dev.cdigen.internal.finding.Advice;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.installer.RuntimeChange;
import dev.cdigen.internal.installer.RuntimeInstaller;
import dev.cdigen.internal.installer.RuntimeRenewal;
import dev.cdigen.internal.option.Key;
import dev.cdigen.internal.state.SetupRecord;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Checks cdigen's runtime: that its programs and its table are what a set-up would write now, and whom it has denied. */
final class OwnRuntime {
    private OwnRuntime() {}

    static List<Finding> check(Examination examination) throws IOException {
        VisibleHost host = examination.host();
        if (host.isSnapshot() || examination.specs().isOneFile()) {
            return List.of();
        }
        try {
            return host.attempt(() -> findings(examination)).orElse(List.of());
        } catch (CdiException invalidToolkitConfig) {
            return invalidToolkitConfig.findings();
        }
    }

    private static List<Finding> findings(Examination examination) throws IOException {
        VisibleHost host = examination.host();
        Optional<SetupRecord> record = examination.setup().record();
        if (record.isEmpty()) {
            String fix = "update it" + Advice.asRoot(Job.REFRESH_BASE_SPECS.mention());
            return RuntimeRenewal.check(host, RuntimeRenewal.plan(host), fix, fix);
        }
        RuntimeInstaller.Toolkit toolkit = examination.setup().options().get(Key.TAKE_OVER)
                ? RuntimeInstaller.Toolkit.TAKE_OVER
                : RuntimeInstaller.Toolkit.AS_IT_IS;
        List<Installation> engines = Lists.map(examination.engines(), ExaminedEngine::installation);
        RuntimeChange expected = new RuntimeInstaller(host, engines, toolkit, List.of())
                .plan(record.get().specDirectory(), UnaryOperator.identity());
        return RuntimeRenewal.check(
                host,
                expected,
                "install it again" + Advice.asRoot(Job.SETUP.mention()),
                "write it again" + Advice.asRoot(Job.REFRESH.mention()));
    }
}
