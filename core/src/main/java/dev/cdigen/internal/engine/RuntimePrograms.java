package dev.cdigen.internal.engine;

import dev.cdigen.engine.Setting;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Job;
import dev.cdigen.internal.engine.EngineConfig.OciRuntime;
import dev.cdigen.internal.finding.Advice;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.text.Quoted;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Finds a default runtime, or one of NVIDIA's, that is not defined or whose program is gone. */
final class RuntimePrograms {
    private RuntimePrograms() {}

    static List<Finding> check(Installation installation, EngineConfig config) throws IOException {
        List<Finding> findings = new ArrayList<>();
        for (OciRuntime runtime : config.runtimes()) {
            check(installation, config, runtime).ifPresent(findings::add);
        }
        return findings;
    }

    static Optional<Finding> check(Installation installation, EngineConfig config, OciRuntime runtime)
            throws IOException {
        String program = runtime.program().value();
        boolean isDefault = config.isDefault(runtime);
        // A host without the engine's own program is a partial copy, which need not hold runc either.
        boolean matters = runtime.isNvidias()
                || (isDefault
                        && !program.isEmpty()
                        && (program.startsWith("/") || installation.program().isPresent()));
        if (!matters || !config.path().lacks(program, installation.host())) {
            return Optional.empty();
        }
        Finding missing = Code.RUNTIME_FILE_MISSING.at(
                runtime.program().location().orElse(installation.name()),
                Quoted.of(program) + " is missing or cannot be run, so " + installation + " starts no container"
                        + (isDefault ? "" : " with the runtime " + Quoted.of(runtime.name())),
                runtime.isNvidias()
                        ? "install it, or put cdigen's in its place" + Advice.asRoot(Job.SETUP.mention())
                        : "install it, or correct the setting");
        return Optional.of(isDefault ? missing : Findings.softened(missing));
    }

    /** Returns the fault if no runtime has the default's name. The config defines them under {@code table}. */
    static Optional<Finding> undefinedDefault(Installation installation, EngineConfig config, String table) {
        return config.findDefault().isPresent()
                ? Optional.empty()
                : Optional.of(undefined(installation, config.defaultRuntime(), table));
    }

    static Finding undefined(Installation installation, Setting<String> name, String table) {
        return Code.ENGINE_CONFIG_INVALID.at(
                name.location().orElseThrow(),
                "the default runtime " + Quoted.of(name.value()) + " is not defined, so " + installation
                        + " does not start",
                "define it under " + table + ", or remove this line");
    }
}
