package dev.cdigen.internal.doctor;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Job;
import dev.cdigen.finding.Option;
import dev.cdigen.finding.Severity;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.engine.EngineConfig;
import dev.cdigen.internal.engine.HookFile;
import dev.cdigen.internal.engine.Installation;
import dev.cdigen.internal.engine.StartChecks;
import dev.cdigen.internal.finding.Advice;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.option.Key;
import dev.cdigen.internal.runtime.RuntimeProgram;
import dev.cdigen.spec.ContainerEdits;
import dev.cdigen.spec.Spec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Runs each engine's own checks of its config. */
final class EngineConfigCheck {
    private static final String HOOK_OFF = "NVIDIA_VISIBLE_DEVICES=void";

    private EngineConfigCheck() {}

    static List<Finding> check(ExaminedEngine engine, Examination examination) throws IOException {
        Installation installation = engine.installation();
        if (examination.host().isSnapshot()) {
            return installation.config().isEmpty()
                    ? List.of()
                    : List.of(Code.CHECK_SKIPPED.at(
                            Option.DOCTOR_CONFIG,
                            "a snapshot never holds containerd's config",
                            "run " + Job.DOCTOR.mention() + " on the host itself"));
        }
        try {
            return examination
                    .host()
                    .attempt(() -> ownFindings(engine, examination))
                    .orElse(List.of());
        } catch (CdiException configIsInvalid) {
            return configIsInvalid.findings();
        }
    }

    private static List<Finding> ownFindings(ExaminedEngine engine, Examination examination) throws IOException {
        Installation installation = engine.installation();
        Map<String, Spec> specs = new LinkedHashMap<>();
        for (ExaminedSpec spec : examination.specs().inForce()) {
            if (examination.readersOf(spec).contains(engine)) {
                specs.put(spec.file().name(), spec.content());
            }
        }
        List<Finding> findings = new ArrayList<>(installation.engine().check(installation, specs));
        // Pods reach our runtime through runc, so they need no other default.
        if (examination.setup().options().get(Key.KUBERNETES)
                && engine.config().filter(EngineConfig::defaultsToRuncOnPath).isPresent()
                && installation.launch().path().findsOurs(RuntimeProgram.RUNC, examination.host())) {
            findings.removeIf(Code.RUNTIME_UNSELECTED::matches);
        }
        boolean wouldNotStart = Lists.any(findings, StartChecks::isObstacle);
        findings.addAll(Lists.filter(
                RunningEngines.check(engine, examination),
                finding -> !(wouldNotStart && Code.RESTART_PENDING.matches(finding))));
        if (examination.specs().isEmpty() && defaultsToNvidiaRuntime(engine)) {
            findings.removeIf(
                    finding -> Code.CONTAINERD_CDI_OFF.matches(finding) || Code.DOCKER_CDI_OFF.matches(finding));
        }
        return findings;
    }

    /** Returns whether NVIDIA's runtime is the default. With no spec, such an engine does not need CDI turned on. */
    private static boolean defaultsToNvidiaRuntime(ExaminedEngine engine) {
        return engine.config().filter(EngineConfig::defaultsToNvidias).isPresent();
    }

    /** Checks for files in an engine's {@code hooks.d} that stop containers, or give them GPUs that the spec does not. */
    static List<Finding> checkHooks(ExaminedEngine engine, Examination examination) throws IOException {
        try {
            return Lists.present(engine.hookFiles(), hook -> checkHook(hook, engine, examination));
        } catch (CdiException unloadable) {
            return unloadable.findings();
        }
    }

    private static Optional<Finding> checkHook(HookFile hook, ExaminedEngine engine, Examination examination)
            throws IOException {
        HostPath program = HostPath.ROOT.resolve(hook.program());
        String name = engine.installation().engine().facts().name();
        if (examination.host().lacks(program)) {
            // The engine silently skips a hook whose program is missing, which matters only for NVIDIA's.
            return Optional.of(Findings.softened(Code.HOOK_UNUSABLE.at(
                            hook.location(),
                            program + " is gone, so NVIDIA_VISIBLE_DEVICES gets no GPU from " + name,
                            "remove this file, and start containers with this" + Advice.BY_DEVICE)))
                    .filter(finding -> hook.isNvidias());
        }
        Optional<String> fault = HookPrograms.fault(program, examination.host());
        if (fault.isPresent()) {
            Finding unusable = Code.HOOK_UNUSABLE.at(
                    hook.location(),
                    "containers will not start: " + name + " runs " + Phrases.visible(program) + ", which "
                            + fault.get(),
                    "install a working one there, or remove this file");
            return Optional.of(hook.isUnconditional() ? unusable : Findings.softened(unusable));
        }
        return hook.isNvidias() ? Optional.of(inUse(hook, name, examination)) : Optional.empty();
    }

    private static Finding inUse(HookFile hook, String engine, Examination examination) {
        for (ExaminedSpec spec : examination.specs().inForce()) {
            if (spec.isMainGpuSpec() && !spec.all(ContainerEdits::env).contains(HOOK_OFF)) {
                return Findings.withSeverity(
                        Severity.WARNING,
                        Code.TOOLKIT_IN_USE.at(
                                hook.location(),
                                "NVIDIA's hook gives CUDA images every GPU, on top of "
                                        + spec.file().name(),
                                "remove this file, or set " + HOOK_OFF + " in the spec"));
            }
        }
        return Code.TOOLKIT_IN_USE.at(
                hook.location(),
                engine + " runs NVIDIA's hook, which gives a GPU to whatever sets NVIDIA_VISIBLE_DEVICES",
                "remove this file once containers start with this" + Advice.BY_DEVICE);
    }
}
