package dev.cdigen.internal.doctor;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Job;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.engine.EngineConfig;
import dev.cdigen.internal.finding.Advice;
import dev.cdigen.internal.gpu.GpuResource;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.text.Json;
import dev.cdigen.internal.text.JsonObject;
import dev.cdigen.internal.text.SyntaxException;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;

/** Checks that a device plugin offers the kubelet GPUs, and that a spec defines each of them. */
final class KubeletResource {
    private static final HostPath PLUGINS = HostPath.of(GpuResource.PLUGIN_DIRECTORY);
    private static final HostPath CHECKPOINT = PLUGINS.append("kubelet_internal_checkpoint");

    /** NVIDIA's driver for dynamic resource allocation, which takes a device plugin's place. */
    private static final HostPath DRA_DRIVER = HostPath.of("/var/lib/kubelet/plugins/gpu.nvidia.com");

    private KubeletResource() {}

    static List<Finding> check(Examination examination) throws IOException {
        VisibleHost host = examination.host();
        List<String> names = host.peekList(PLUGINS);
        if (examination.specs().isOneFile() || !names.contains(GpuResource.KUBELET_SOCKET)) {
            return List.of();
        }
        // The checkpoint lists a plugin's devices for five minutes after it has gone.
        boolean anyPlugin =
                names.stream().anyMatch(name -> name.endsWith(".sock") && !name.equals(GpuResource.KUBELET_SOCKET));
        Optional<List<String>> gpus = anyPlugin ? registeredGpus(host) : Optional.of(List.of());
        if (gpus.isEmpty()) {
            return List.of();
        }
        return gpus.get().isEmpty() ? unregistered(examination) : undefined(gpus.get(), examination);
    }

    private static List<Finding> unregistered(Examination examination) throws IOException {
        boolean byAnotherRoute = examination.host().mayHave(DRA_DRIVER)
                || examination.engines().stream()
                        .flatMap(engine -> engine.config().stream())
                        .anyMatch(EngineConfig::injectsDevices);
        if (examination.driver().inventory().isEmpty() || byAnotherRoute) {
            return List.of();
        }
        return List.of(Code.PLUGIN_UNREGISTERED.at(
                PLUGINS,
                "no device plugin offers the kubelet " + GpuResource.NAME + ", so a pod that asks for it stays Pending",
                "if cdigen-device-plugin runs, read its journal, or else set it up"
                        + Advice.asRoot(Job.SETUP.with(Option.KUBERNETES))));
    }

    private static List<Finding> undefined(List<String> gpus, Examination examination) throws IOException {
        List<String> defined = examination.specs().deviceNames();
        List<String> lacking = Lists.filter(gpus, gpu -> defined.stream().noneMatch(name -> name.endsWith("=" + gpu)));
        if (lacking.isEmpty() || !examination.specs().hasNoSpecErrors() || examination.needsNoSpec()) {
            return List.of();
        }
        return List.of(Code.RESOURCE_WITHOUT_SPEC.at(
                CHECKPOINT,
                "the kubelet offers " + Phrases.some(lacking) + ", which no spec defines",
                "write the spec with " + Job.GENERATE.mention() + ", and keep the UUIDs among its names"));
    }

    /** Returns the GPUs of every resource of NVIDIA's; nothing if the checkpoint cannot be read. */
    private static Optional<List<String>> registeredGpus(VisibleHost host) throws IOException {
        try {
            JsonObject resources = new JsonObject(Json.parse(host.peekText(CHECKPOINT)))
                    .object("Data")
                    .object("RegisteredDevices");
            SortedSet<String> gpus = new TreeSet<>();
            for (String resource : resources.names()) {
                if (resource.startsWith("nvidia.com/") && !resources.isNull(resource)) {
                    resources
                            .texts(resource)
                            .forEach(id -> gpus.add(id.replaceFirst(GpuResource.REPLICA_SEPARATOR + "\\d+$", "")));
                }
            }
            return Optional.of(List.copyOf(gpus));
        } catch (SyntaxException unreadable) {
            return Optional.empty();
        }
    }
}
