package dev.cdigen.doctor;

import dev.cdigen.discover.internal.DriverFile;
import dev.cdigen.discover.internal.Inventory;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.host.internal.ContainerPath;
import dev.cdigen.host.internal.HostPath;
import dev.cdigen.linker.internal.LibraryNames;
import dev.cdigen.spec.ContainerEdits;
import dev.cdigen.spec.Mount;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds a GPU spec that engines accept, but with which CUDA or graphics cannot work. */
final class Completeness {
    private static final String LIBCUDA = "libcuda.so.1";
    private static final String UVM = "/dev/nvidia-uvm";
    private static final String COMPILER = "libnvidia-ptxjitcompiler.so.1";
    private static final List<String> CONFIG_DIRECTORIES = List.of("/etc/", "/usr/share/", "/usr/local/share/");

    /**
     * A library that programs find only through a manifest.
     *
     * @param variables how the names begin of the environment variables that point its loader elsewhere
     */
    private record Api(String name, String library, String directory, String variables) {}

    private static final List<Api> APIS = List.of(
            new Api("Vulkan", "libGLX_nvidia.so.0", "vulkan/icd.d", "VK_"),
            new Api("EGL", "libEGL_nvidia.so.0", "glvnd/egl_vendor.d", "__EGL_VENDOR_"),
            new Api("OpenCL", "libnvidia-opencl.so.1", "OpenCL/vendors", "OCL_ICD_"));

    private Completeness() {}

    static List<Finding> check(Subject subject, Delivery delivery, Optional<Inventory> host) {
        if (!subject.isMainGpuSpec()) {
            return List.of();
        }
        List<Finding> findings = new ArrayList<>();
        List<String> lacking = lacking(subject, delivery, host);
        if (!lacking.isEmpty()) {
            findings.add(Code.SPEC_INCOMPLETE.at(
                    subject.file().name(),
                    "containers will start but CUDA will see no device, as the spec lacks "
                            + String.join(" and ", lacking),
                    subject.regenerate()));
        }
        if (host.isPresent() && delivery.isWhole()) {
            otherDriver(subject, delivery, host.get()).ifPresent(findings::add);
            APIS.forEach(
                    api -> manifestLeftOut(api, subject, delivery, host.get()).ifPresent(findings::add));
        }
        return findings;
    }

    /** Returns an error if a mounted library of the driver is empty, or {@code libcuda} is no library at all. */
    static Optional<Finding> damage(Subject subject, Delivery delivery, Survey survey) throws IOException {
        Map<HostPath, Mount> damaged = new LinkedHashMap<>();
        for (Delivery.Item item : delivery.files()) {
            if (item.isNamed()
                    && item.elf().isEmpty()
                    && LibraryNames.isDriverOwn(item.path().name())
                    && (item.path().name().startsWith("libcuda.so")
                            ? survey.isNoElf(item.source())
                            : survey.isEmpty(item.source()))) {
                damaged.putIfAbsent(item.source().path(), item.mount());
            }
        }
        return damaged.values().stream()
                .findFirst()
                .map(first -> Code.LIBRARY_UNUSABLE.at(
                        subject.locate(first),
                        "programs cannot load the driver, because the spec mounts files that are empty or no libraries: "
                                + Phrases.some(damaged.keySet()),
                        "reinstall the driver on the host"));
    }

    private static List<String> lacking(Subject subject, Delivery delivery, Optional<Inventory> host) {
        List<String> lacking = new ArrayList<>();
        List<String> withoutGpu = subject.devicesWithoutGpu();
        // With no driver in sight, one may be in the image; but no GPU works without its node.
        if (host.isEmpty() && withoutGpu.isEmpty()) {
            return lacking;
        }
        if (!subject.hasControlNode()) {
            lacking.add("the GPU's control node");
        } else if (!withoutGpu.isEmpty()) {
            lacking.add("a GPU's node for device " + Phrases.some(withoutGpu));
        } else if (!subject.hasNode(UVM)
                && host.filter(now -> needsUvm(delivery, now)).isPresent()) {
            lacking.add(UVM);
        }
        if (delivery.isWhole() && !delivery.provides(LIBCUDA)) {
            lacking.add(
                    delivery.mountsByName(LIBCUDA)
                            ? "a mount or hook that gives its libcuda the name " + LIBCUDA
                            : LIBCUDA);
        }
        return lacking;
    }

    /** A spec that is only for monitoring or display leaves out CUDA's compiler along with the node. */
    private static boolean needsUvm(Delivery delivery, Inventory host) {
        return (delivery.mountsByName(COMPILER) || library(host, COMPILER).isEmpty())
                && Stream.concat(
                                host.sharedNodes().stream(),
                                host.gpus().stream().flatMap(gpu -> gpu.nodes().stream()))
                        .anyMatch(node -> node.path().toString().equals(UVM));
    }

    /** The old driver's files outlive an update in the Nix store, so that no mount is seen to be gone. */
    private static Optional<Finding> otherDriver(Subject subject, Delivery delivery, Inventory host) {
        List<Delivery.Item> mounted = delivery.files().stream()
                .filter(item -> item.hasSoname(LIBCUDA))
                .toList();
        // A Jetson whose links were copied as files has the one driver under several names.
        Set<String> running = host.files().stream()
                .filter(file ->
                        file.elf().filter(elf -> elf.soname().equals(LIBCUDA)).isPresent())
                .map(file -> file.source().path().name())
                .collect(Collectors.toSet());
        return library(host, LIBCUDA)
                .map(file -> file.source().path().name())
                .filter(current -> !mounted.isEmpty()
                        && mounted.stream()
                                .noneMatch(item ->
                                        running.contains(item.source().path().name())))
                .map(current -> Code.SPEC_STALE.at(
                        subject.locate(mounted.get(0).mount()),
                        "the spec mounts " + mounted.get(0).source().path() + ", but the running driver's is "
                                + current,
                        subject.regenerate()));
    }

    private static Optional<Finding> manifestLeftOut(Api api, Subject subject, Delivery delivery, Inventory host) {
        boolean findable = CONFIG_DIRECTORIES.stream()
                        .anyMatch(base -> delivery.hasFileIn(ContainerPath.of(base + api.directory())))
                || subject.all(ContainerEdits::env).stream().anyMatch(entry -> entry.startsWith(api.variables()));
        if (findable || !delivery.mountsByName(api.library())) {
            return Optional.empty();
        }
        return host.files().stream()
                .filter(file -> file.path().parent().toString().endsWith(api.directory()))
                .findFirst()
                .map(manifest -> Code.MANIFEST_LEFT_OUT.at(
                        subject.file().name(),
                        api.name() + " will not use the GPU: the spec has " + api.library()
                                + ", but no manifest for it in " + api.directory(),
                        "mount " + manifest.source().path() + " at " + manifest.path() + ", or "
                                + subject.regenerate()));
    }

    private static Optional<DriverFile> library(Inventory host, String name) {
        return host.libraries().stream()
                .filter(library -> library.name().equals(name))
                .map(library -> library.file())
                .findFirst();
    }
}
