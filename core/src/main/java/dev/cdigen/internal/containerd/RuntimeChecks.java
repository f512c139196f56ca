package dev.cdigen.internal.containerd;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.finding.Advice;
import dev.cdigen.internal.host.FileStatus;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Resolved;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** Finds runtimes that are defined but will not give a pod its GPU. */
record RuntimeChecks(ConfigTree tree, EffectiveConfig config) {

    /** Checks every runtime. Those of other vendors are looked at only where they can take the node down. */
    List<Finding> all() throws IOException {
        List<Finding> findings = new ArrayList<>();
        for (String name : config.runtimes()) {
            boolean isForGpus = config.isNvidia(name)
                    || name.contains(Keys.NVIDIA)
                    || BaseSpec.isOurs(config.string(Keys.runtime(name, Keys.BASE_SPEC)));
            if (isForGpus || name.equals(config.defaultRuntime())) {
                findings.addAll(of(name));
            }
        }
        findings.addAll(stoppingEveryPod());
        unselected().ifPresent(findings::add);
        return findings;
    }

    /** Checks one runtime. It leaves out the faults that {@link #stoppingEveryPod} reports. */
    List<Finding> of(String name) throws IOException {
        List<Finding> findings = new ArrayList<>();
        if (config.type(name).isEmpty()) {
            findings.add(Code.RUNTIME_TYPE_MISSING.at(
                    config.locate(Keys.runtime(name)),
                    "the runtime \"" + name + "\" has no runtime_type, so every pod that uses it fails",
                    "add this to its table" + Advice.paste("runtime_type = \"" + Keys.RUNC_SHIM + '"')));
        }
        if (!name.equals(config.defaultRuntime()) && lacksProgram(name)) {
            findings.add(missing(
                    Keys.runtime(name, Keys.BINARY),
                    "is missing or cannot be run, so every pod that uses \"" + name + "\" fails",
                    "install it before containerd restarts, or correct the path"));
        }
        boolean systemd = config.usesSystemdCgroup(Keys.RUNC);
        // A runc that the config leaves out says nothing about the driver that the node needs.
        boolean runcIsConfigured =
                config.entry(Keys.runtime(Keys.RUNC, Keys.SYSTEMD_CGROUP)).isPresent()
                        || config.defaultRuntime().equals(Keys.RUNC);
        if (runcIsConfigured && config.usesRuncShim(name) && config.usesSystemdCgroup(name) != systemd) {
            findings.add(Code.RUNTIME_CGROUP_MISMATCH.at(
                    config.locate(Keys.runtime(name)),
                    "the runtime \"" + name + "\" and runc use different cgroup drivers, and the kubelet expects one",
                    "set this in its options, as runc has it" + Advice.paste("SystemdCgroup = " + systemd)));
        }
        return findings;
    }

    /** Finds the missing files that would stop every pod once containerd has read this config. */
    static List<Finding> stoppingEveryPod(ConfigTree tree, Release release) throws IOException {
        return new RuntimeChecks(tree, tree.effective(release)).stoppingEveryPod();
    }

    private List<Finding> stoppingEveryPod() throws IOException {
        List<Finding> findings = new ArrayList<>();
        if (lacksProgram(config.defaultRuntime())) {
            findings.add(missing(
                    Keys.runtime(config.defaultRuntime(), Keys.BINARY),
                    "is missing or cannot be run, so after a restart or reboot no pod starts",
                    "install it or choose another default, and only then restart containerd"));
        }
        for (String name : config.runtimes()) {
            List<String> key = Keys.runtime(name, Keys.BASE_SPEC);
            if (isMissing(key, file -> true) && !tree.willWrite(HostPath.of(config.string(key)))) {
                findings.add(missing(
                        key,
                        "is missing, so after a restart or reboot CRI does not start",
                        "create it or correct the path, and only then restart containerd"));
            }
        }
        return findings;
    }

    private Optional<Finding> unselected() throws IOException {
        List<String> nvidia = Lists.filter(config.runtimes(), config::isNvidia);
        if (nvidia.isEmpty() || nvidia.contains(config.defaultRuntime())) {
            return Optional.empty();
        }
        String name = nvidia.get(0);
        Object[] options = name.equals(Keys.NVIDIA)
                ? new Object[] {Option.SET_AS_DEFAULT}
                : new Object[] {Option.RUNTIME_NAME.with(name), Option.SET_AS_DEFAULT};
        // k3s and RKE2 choose the default themselves.
        boolean canBeDefault = !lacksProgram(name)
                && RancherConfig.owning(tree.root(), tree.host()).isEmpty();
        String asDefault = !canBeDefault ? "" : ", or " + GeneratedConfigs.howToConfigure(tree, options);
        return Optional.of(Code.RUNTIME_UNSELECTED.at(
                config.locate(Keys.runtime(name)),
                "the runtime \"" + name + "\" is not the default, so only pods that name it use it",
                "give them a RuntimeClass with that handler" + asDefault));
    }

    private boolean lacksProgram(String runtime) throws IOException {
        return isMissing(Keys.runtime(runtime, Keys.BINARY), FileStatus::isExecutable);
    }

    /** A bare name is looked up on the daemon's PATH, which is not known here. */
    private boolean isMissing(List<String> key, Predicate<FileStatus> usable) throws IOException {
        String path = config.string(key);
        if (!path.startsWith("/") || EffectiveConfig.isPlaceholder(path)) {
            return false;
        }
        try {
            return tree.host()
                    .findFile(HostPath.of(path))
                    .map(Resolved::status)
                    .filter(usable)
                    .isEmpty();
        } catch (AccessDeniedException hiddenFromThisUser) {
            return false;
        }
    }

    private Finding missing(List<String> key, String fault, String fix) {
        return Code.RUNTIME_FILE_MISSING.at(config.locate(key), config.string(key) + " " + fault, fix);
    }
}
