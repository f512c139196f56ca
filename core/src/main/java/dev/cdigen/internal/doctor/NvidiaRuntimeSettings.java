package dev.cdigen.internal.doctor;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.engine.EngineConfig;
import dev.cdigen.internal.engine.Installation;
import dev.cdigen.internal.engine.ProgramPath;
import dev.cdigen.internal.finding.Advice;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.text.Quoted;
import dev.cdigen.internal.toolkit.NvidiaRuntime;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Checks that the config of NVIDIA's runtime lets it give a container a GPU.
 *
 * <p>The keys and modes are those of NVIDIA's toolkit 1.20.0, in {@code api/config/v1} and
 * {@code internal/info/auto.go}.
 */
record NvidiaRuntimeSettings(NvidiaRuntime runtime, Installation engine, ProgramPath path) {
    private static final List<String> MODES = List.of("auto", "legacy", "csv", "cdi", "jit-cdi");
    private static final String RUNTIMES = "nvidia-container-runtime.runtimes";
    private static final String HOOK_PATH = "nvidia-container-runtime-hook.path";
    private static final String CLI_PATH = "nvidia-container-cli.path";
    private static final String DRIVER_ROOT = "nvidia-container-cli.root";
    private static final String NO_CGROUPS = "nvidia-container-cli.no-cgroups";
    private static final String BY_VARIABLE = "accept-nvidia-visible-devices-envvar-when-unprivileged";
    private static final String BY_MOUNT = "accept-nvidia-visible-devices-as-volume-mounts";

    static List<Finding> check(ExaminedEngine engine, Examination examination) throws IOException {
        if (engine.config().isEmpty() || engine.isConfined()) {
            return List.of();
        }
        EngineConfig config = engine.config().get();
        List<Finding> findings = new ArrayList<>();
        for (EngineConfig.OciRuntime selectable : config.nvidiaRuntimes()) {
            try {
                Optional<NvidiaRuntime> runtime = engine.settingsOf(selectable);
                if (runtime.isPresent()) {
                    findings.addAll(
                            new NvidiaRuntimeSettings(runtime.get(), engine.installation(), config.path()).problems());
                }
            } catch (CdiException notToml) {
                findings.addAll(notToml.findings());
            }
        }
        return findings;
    }

    private List<Finding> problems() throws IOException {
        VisibleHost host = engine.host();
        List<Finding> findings = new ArrayList<>();
        if (!MODES.contains(runtime.mode())) {
            findings.add(invalid(
                    NvidiaRuntime.MODE, "has no mode " + Quoted.of(runtime.mode()), "use auto, cdi, csv or legacy"));
        }
        List<String> wrapped = runtime.strings(RUNTIMES, List.of("runc", "crun"));
        if (engine.program().isPresent() && !Lists.any(wrapped, program -> !path.lacks(program, host))) {
            findings.add(invalid(RUNTIMES, "finds none of the runtimes that it wraps", "add runc to runtimes"));
        }
        String root = runtime.string(DRIVER_ROOT, "/");
        if (!runtime.needsSpecs() && root.startsWith("/") && host.lacks(HostPath.of(root))) {
            findings.add(invalid(
                    DRIVER_ROOT,
                    "looks for the driver in " + root + ", which does not exist",
                    "correct or remove root"));
        }
        String hook = runtime.string(HOOK_PATH, NvidiaRuntime.HOOK);
        if (runtime.mode().equals("legacy") && path.lacks(hook, host)) {
            findings.add(invalid(HOOK_PATH, "needs " + hook + " in legacy mode", "install it, or set mode to auto"));
        }
        String cli = runtime.string(CLI_PATH, "");
        if (runtime.mode().equals("legacy") && !cli.isEmpty() && path.lacks(cli, host)) {
            findings.add(invalid(CLI_PATH, "needs " + cli + " in legacy mode", "correct or remove path"));
        }
        cgroups().ifPresent(findings::add);
        if (!runtime.flag(BY_VARIABLE, true) && !runtime.flag(BY_MOUNT, false)) {
            findings.add(Findings.asNote(Code.TOOLKIT_SETTING.at(
                    runtime.locate(BY_VARIABLE),
                    "NVIDIA's runtime ignores NVIDIA_VISIBLE_DEVICES unless the container is privileged",
                    "start containers with this" + Advice.BY_DEVICE)));
        }
        return findings;
    }

    /** Checks {@code no-cgroups}. Only legacy mode uses it, and {@code auto} means legacy before the toolkit 1.18. */
    private Optional<Finding> cgroups() {
        boolean rootless = engine.user().isPresent();
        if (runtime.flag(NO_CGROUPS, false) == rootless
                || !List.of("legacy", "auto").contains(runtime.mode())) {
            return Optional.empty();
        }
        Finding wrong = Code.TOOLKIT_SETTING.at(
                runtime.locate(NO_CGROUPS),
                "in legacy mode, NVIDIA's runtime gives the containers of " + engine + " no GPU unless no-cgroups is "
                        + rootless,
                "start containers with this, which works with and without root" + Advice.BY_DEVICE);
        return Optional.of(runtime.mode().equals("auto") ? Findings.asNote(wrong) : wrong);
    }

    private Finding invalid(String key, String fault, String fix) {
        return Code.TOOLKIT_CONFIG_INVALID.at(runtime.locate(key), "NVIDIA's runtime " + fault, fix);
    }
}
