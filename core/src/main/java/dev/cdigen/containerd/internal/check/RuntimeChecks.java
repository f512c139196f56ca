package dev.cdigen.containerd.internal.check;

import dev.cdigen.containerd.internal.read.EffectiveConfig;
import dev.cdigen.containerd.internal.read.Keys;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Job;
import dev.cdigen.finding.Option;
import dev.cdigen.host.internal.FileStatus;
import dev.cdigen.host.internal.HostPath;
import dev.cdigen.host.internal.Resolved;
import dev.cdigen.host.internal.Tree;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** Finds runtimes that are defined but will not give a pod its GPU. */
public final class RuntimeChecks {
    private RuntimeChecks() {}

    /** Checks every runtime. Those of other vendors are looked at only where they can take the node down. */
    public static List<Finding> of(EffectiveConfig config, Tree host) throws IOException {
        List<Finding> findings = new ArrayList<>();
        for (String name : config.runtimes()) {
            if (config.isNvidia(name) || name.equals(config.defaultRuntime())) {
                findings.addAll(of(config, name, host));
            }
            if (isMissing(config, name, Keys.BASE_SPEC, host, file -> true)) {
                findings.add(
                        missing(config, name, Keys.BASE_SPEC, "does not exist, so CRI does not start", "create it"));
            }
        }
        List<String> nvidia =
                config.runtimes().stream().filter(config::isNvidia).toList();
        if (!nvidia.isEmpty() && !nvidia.contains(config.defaultRuntime())) {
            findings.add(Code.RUNTIME_UNSELECTED.at(
                    config.locate(Keys.runtime(nvidia.get(0))),
                    "the runtime \"" + nvidia.get(0) + "\" is not the default, so only pods that name it use it",
                    "give them a RuntimeClass with that handler, or run " + Job.CONFIGURE.with(Option.SET_AS_DEFAULT)));
        }
        return findings;
    }

    public static List<Finding> of(EffectiveConfig config, String name, Tree host) throws IOException {
        List<Finding> findings = new ArrayList<>();
        if (config.type(name).isEmpty()) {
            findings.add(Code.RUNTIME_TYPE_MISSING.at(
                    config.locate(Keys.runtime(name)),
                    "the runtime \"" + name + "\" has no runtime_type, so every pod that uses it fails",
                    "add runtime_type = \"" + Keys.RUNC_SHIM + '"'));
        }
        if (isMissing(config, name, Keys.BINARY, host, FileStatus::isExecutable)) {
            findings.add(missing(
                    config,
                    name,
                    Keys.BINARY,
                    "is missing or cannot be run, so every pod that uses \"" + name + "\" fails",
                    "install it before containerd restarts"));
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
                    "set SystemdCgroup = " + systemd + " in its options, as runc has it"));
        }
        return findings;
    }

    /** A bare name is looked up on the daemon's PATH, which is not known here. */
    private static boolean isMissing(
            EffectiveConfig config, String runtime, List<String> key, Tree host, Predicate<FileStatus> usable)
            throws IOException {
        String path = config.string(Keys.runtime(runtime, key));
        if (!path.startsWith("/") || EffectiveConfig.isPlaceholder(path)) {
            return false;
        }
        try {
            return host.findFile(HostPath.of(path))
                    .map(Resolved::status)
                    .filter(usable)
                    .isEmpty();
        } catch (AccessDeniedException hiddenFromThisUser) {
            return false;
        }
    }

    private static Finding missing(EffectiveConfig config, String runtime, List<String> key, String fault, String fix) {
        List<String> path = Keys.runtime(runtime, key);
        return Code.RUNTIME_FILE_MISSING.at(
                config.locate(path), config.string(path) + " " + fault, fix + ", or correct the path");
    }
}
