package dev.cdigen.internal.installer;

import static dev.cdigen.internal.installer.RunningContainer.items;
import static dev.cdigen.internal.installer.RunningContainer.string;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Option;
import dev.cdigen.finding.Severity;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.finding.Advice;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.runtime.PodPolicy;
import dev.cdigen.internal.runtime.RuntimeProgram;
import dev.cdigen.internal.runtime.RuntimeSettings;
import dev.cdigen.internal.text.Json;
import dev.cdigen.internal.text.Node;
import dev.cdigen.internal.text.SyntaxException;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the running containers that a change of runtime concerns. The rule for pods is that of {@code request.c}. */
public final class GpuUsers {
    static final String RUNTIME_CLASS = Advice.paste("runtimeClassName: nvidia");

    private static final String GPU_LIMIT = Advice.paste("nvidia.com/gpu: 1");
    private static final HostPath CLAIMS = HostPath.of("/var/lib/kubelet/dra_manager_state");
    private static final Pattern UUID = Pattern.compile("\"(GPU|MIG)-");

    private GpuUsers() {}

    /** Warns of the containers that have their GPU from NVIDIA's legacy hook (issues 48 and 1227 of its toolkit). */
    public static Optional<Finding> ofLegacyHook(VisibleHost host) throws IOException {
        List<RunningContainer> found = Lists.filter(RunningContainer.all(host), RunningContainer::dependsOnLegacyHook);
        return about(
                found,
                names -> Findings.withSeverity(
                        Severity.WARNING,
                        Code.TOOLKIT_IN_USE.at(
                                RuntimeProgram.HOOK,
                                "these containers can lose their GPU at any `systemctl daemon-reload`, which setup may run: "
                                        + names,
                                "restart them afterwards; a take-over ends this for good")));
    }

    /** Returns the error if a pod has a GPU from NVIDIA's programs that the safe rule would deny it. */
    static Optional<Finding> wouldLoseGpu(VisibleHost host) throws IOException {
        List<RunningContainer> found = Lists.filter(
                RunningContainer.all(host),
                container ->
                        (container.dependsOnLegacyHook() || (container.usesNvidiasName() && container.hasGpuNode()))
                                && isDenied(container, host));
        return about(
                found,
                names -> Findings.withSeverity(
                        Severity.ERROR,
                        Code.POD_GPU_DENIED.at(
                                Option.SETUP_TAKE_OVER,
                                "these pods have a GPU that the kubelet did not allocate, and would lose it at their"
                                        + " next start: " + names,
                                "on a cluster with one user add " + Option.TRUST_PODS.mention()
                                        + ", or else add this to their resources.limits" + GPU_LIMIT)));
    }

    /** Returns the error if a pod has its GPU from a file in {@code hooks.d} alone, which a take-over sets aside. */
    static Optional<Finding> ofHookFile(HostPath file, VisibleHost host) throws IOException {
        List<RunningContainer> found = Lists.filter(
                RunningContainer.all(host),
                container ->
                        container.dependsOnLegacyHook() && container.pod().isPresent() && !container.usesNvidiasName());
        return about(
                found,
                names -> Findings.withSeverity(
                        Severity.ERROR,
                        Code.POD_GPU_DENIED.at(
                                file,
                                "these pods have their GPU from this hook, and would lose it at their next start: "
                                        + names,
                                "give them a RuntimeClass that runs NVIDIA's runtime, or a device plugin that uses CDI")));
    }

    /** Warns of the pods that asked for a GPU by the variable, and got none. */
    static List<Finding> withoutGpu(VisibleHost host, PodPolicy pods) throws IOException {
        List<RunningContainer> asking = Lists.filter(
                RunningContainer.all(host),
                container -> container.pod().isPresent()
                        && container.asksByVariable()
                        && !container.dependsOnLegacyHook()
                        && (pods.served() || container.usesNvidiasName()));
        List<RunningContainer> denied = Lists.filter(
                asking, container -> !pods.trusted() && !container.hasGpuNode() && isDenied(container, host));
        List<RunningContainer> missed = Lists.filter(
                asking, container -> !container.usesNvidiasName() && (pods.trusted() || isEntitled(container, host)));
        return Stream.concat(about(denied, GpuUsers::denial).stream(), about(missed, GpuUsers::miss).stream())
                .toList();
    }

    private static Finding denial(String pods) {
        return Code.POD_GPU_DENIED.at(
                RuntimeProgram.RUNTIME,
                "these pods set NVIDIA_VISIBLE_DEVICES, and got no GPU as the kubelet allocated none: " + pods,
                "if they need one, set up with " + Option.TRUST_PODS.mention()
                        + ", or add this to their resources.limits" + GPU_LIMIT);
    }

    private static Finding miss(String pods) {
        return Code.POD_RUNTIME_MISSED.at(
                RuntimeProgram.RUNTIME,
                "these pods set NVIDIA_VISIBLE_DEVICES, and got no GPU from this runtime: " + pods,
                "restart them, and if that does not help, add this to their spec" + RUNTIME_CLASS);
    }

    private static boolean isDenied(RunningContainer container, VisibleHost host) throws IOException {
        Optional<RunningContainer.PodContainer> pod = container.pod();
        return pod.isPresent()
                && !isEntitled(container, host)
                // A claim's devices come through CDI, whatever the runtime.
                && !host.peekText(CLAIMS).contains(pod.get().podUid());
    }

    /** Returns whether the runtime gives a pod's container a GPU, though pods are not trusted. */
    private static boolean isEntitled(RunningContainer container, VisibleHost host) throws IOException {
        RunningContainer.PodContainer pod = container.pod().orElseThrow();
        return container.isTrusted()
                || Lists.any(
                        RuntimeSettings.DEFAULTS.pluginDirectories(),
                        directory -> allocates(host.peekText(directory.append("kubelet_internal_checkpoint")), pod));
    }

    private static boolean allocates(String checkpoint, RunningContainer.PodContainer pod) {
        try {
            return items(Json.parse(checkpoint), "Data", "PodDeviceEntries").stream()
                    .anyMatch(entry -> string(entry, "PodUID").equals(pod.podUid())
                            && string(entry, "ContainerName").equals(pod.name())
                            && isOfGpus(entry));
        } catch (SyntaxException absentOrDamaged) {
            return false;
        }
    }

    /** As in {@code checkpoint.c}: network cards share the vendor, and a resource that was renamed still has UUIDs. */
    private static boolean isOfGpus(Node entry) {
        String resource = string(entry, "ResourceName");
        return resource.matches("nvidia\\.com/(gpu|gpu\\..*|mig-.*)")
                || (resource.startsWith("nvidia.com/")
                        && entry.member("DeviceIDs")
                                .filter(ids -> UUID.matcher(Json.text(ids)).find())
                                .isPresent());
    }

    private static Optional<Finding> about(List<RunningContainer> containers, Function<String, Finding> finding) {
        return containers.isEmpty() ? Optional.empty() : Optional.of(finding.apply(RunningContainer.names(containers)));
    }
}
