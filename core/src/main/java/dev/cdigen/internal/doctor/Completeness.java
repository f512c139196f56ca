package dev.cdigen.internal.doctor;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.discover.DriverFile;
import dev.cdigen.internal.discover.Inventory;
import dev.cdigen.internal.discover.ManifestedLibrary;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.spec.ContainerEdits;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Checks that a GPU spec has all that CUDA and graphics need. Engines accept an incomplete spec. */
final class Completeness {
    private static final String LIBCUDA = "libcuda.so.1";
    private static final String UVM = ExaminedSpec.UVM_NODE;
    private static final String COMPILER = "libnvidia-ptxjitcompiler.so.1";
    private static final HostPath WSL_STORES = HostPath.of("/usr/lib/wsl/drivers");
    private static final List<String> CONFIG_DIRECTORIES = List.of("/etc/", "/usr/share/", "/usr/local/share/");

    /**
     * An API whose driver is found only through a manifest.
     *
     * @param variablePrefix the prefix of the variables that point its loader to another manifest
     */
    private record Api(String name, String variablePrefix) {
        static Api of(ManifestedLibrary library) {
            return switch (library) {
                case VULKAN -> new Api("Vulkan", "VK_");
                case OPENCL -> new Api("OpenCL", "OCL_ICD_");
                case EGL -> new Api("EGL", "__EGL_VENDOR_");
                default -> new Api("one of EGL's platforms", "__EGL_EXTERNAL_PLATFORM_");
            };
        }
    }

    private Completeness() {}

    static List<Finding> check(ExaminedSpec spec, Examination examination) throws IOException {
        DeliveredFiles delivered = examination.delivered(spec);
        if (!spec.isMainGpuSpec() || !delivered.hasNoMissingMounts()) {
            return List.of();
        }
        Optional<Inventory> driver = examination.driver().inventory();
        String regenerate = examination.regenerate(spec);
        List<Finding> findings = new ArrayList<>();
        List<String> missing = missing(spec, delivered, driver);
        if (!missing.isEmpty()) {
            findings.add(Code.SPEC_INCOMPLETE.at(
                    spec.file().name(),
                    "containers will start but CUDA will see no device, as the spec lacks "
                            + String.join(" and ", missing),
                    regenerate));
        }
        if (driver.isPresent() && delivered.allFilesReadable()) {
            staleDriver(spec, delivered, driver.get(), regenerate).ifPresent(findings::add);
            staleWslStore(spec, driver.get(), regenerate).ifPresent(findings::add);
            for (ManifestedLibrary library : ManifestedLibrary.values()) {
                manifestLeftOut(library, spec, delivered, driver.get(), regenerate)
                        .ifPresent(findings::add);
            }
        }
        return findings;
    }

    private static List<String> missing(ExaminedSpec spec, DeliveredFiles delivered, Optional<Inventory> driver) {
        List<String> missing = new ArrayList<>();
        List<String> withoutGpu = spec.devicesWithoutGpu();
        // If the host has no driver, the image may bring one. The GPU's node is needed either way.
        if (driver.isEmpty() && withoutGpu.isEmpty()) {
            return missing;
        }
        if (!spec.hasControlNode()) {
            missing.add("the GPU's control node");
        } else if (!withoutGpu.isEmpty()) {
            missing.add("a GPU's node for device " + Phrases.some(withoutGpu));
        } else if (!spec.hasNode(UVM)
                && driver.filter(now -> needsUvm(delivered, now)).isPresent()) {
            missing.add(UVM);
        }
        Lists.first(
                        spec.essentialNodes(),
                        node -> node.permissions()
                                .filter(given -> !given.matches("|(?=.*r).*w.*"))
                                .isPresent())
                .ifPresent(node -> missing.add("permission to read and write " + node.path()));
        if (delivered.allFilesReadable() && !delivered.provides(LIBCUDA)) {
            missing.add(
                    delivered.mountsByName(LIBCUDA)
                            ? "a mount or hook that gives its libcuda the name " + LIBCUDA
                            : LIBCUDA);
        }
        return missing;
    }

    /** Returns whether the spec needs UVM. One without CUDA's compiler is only for monitoring or display. */
    private static boolean needsUvm(DeliveredFiles delivered, Inventory driver) {
        return (delivered.mountsByName(COMPILER) || driver.library(COMPILER).isEmpty())
                && driver.gpuNodes().stream()
                        .anyMatch(node -> node.path().toString().equals(UVM));
    }

    /** Reports a mounted driver of another version, whose files can outlive an update in the Nix store. */
    private static Optional<Finding> staleDriver(
            ExaminedSpec spec, DeliveredFiles delivered, Inventory driver, String regenerate) {
        List<DeliveredFiles.Item> mounted = Lists.filter(delivered.files(), item -> item.hasSoname(LIBCUDA));
        // A Jetson whose links were copied as files has the one driver under several names.
        Set<String> running = driver.files().stream()
                .filter(file -> file.soname().equals(LIBCUDA))
                .map(file -> file.source().path().name())
                .collect(Collectors.toSet());
        return driver.library(LIBCUDA)
                .map(file -> file.source().path().name())
                .filter(current -> !mounted.isEmpty()
                        && mounted.stream()
                                .noneMatch(item ->
                                        running.contains(item.source().path().name())))
                .map(current -> Code.SPEC_STALE.at(
                        spec.locate(mounted.get(0).mount()),
                        "the spec mounts " + mounted.get(0).source().path().name() + ", but the running driver's is "
                                + current,
                        regenerate));
    }

    /** Reports a mounted WSL driver store that Windows kept after an update, and no longer uses. */
    private static Optional<Finding> staleWslStore(ExaminedSpec spec, Inventory driver, String regenerate) {
        List<HostPath> mounted = Lists.map(spec.binds(), mount -> HostPath.of(mount.hostPath()));
        return driver.files().stream()
                .filter(DriverFile::isDirectory)
                .map(file -> file.source().path())
                .filter(store ->
                        store.startsWith(WSL_STORES) && mounted.stream().noneMatch(path -> path.startsWith(store)))
                .findFirst()
                .map(store -> Code.SPEC_STALE.at(
                        spec.file().name(), "the spec lacks the driver store in use, " + store, regenerate));
    }

    private static Optional<Finding> manifestLeftOut(
            ManifestedLibrary library,
            ExaminedSpec spec,
            DeliveredFiles delivered,
            Inventory driver,
            String regenerate) {
        Api api = Api.of(library);
        boolean findable = delivered.hasAny(path ->
                        library.isLoadedBy(path) && CONFIG_DIRECTORIES.stream().anyMatch(path.toString()::startsWith))
                || spec.all(ContainerEdits::env).stream().anyMatch(entry -> entry.startsWith(api.variablePrefix()));
        if (findable || !delivered.mountsByName(library.soname())) {
            return Optional.empty();
        }
        return Lists.first(driver.files(), file -> library.isLoadedBy(file.path()))
                .map(manifest -> Code.MANIFEST_LEFT_OUT.at(
                        spec.file().name(),
                        api.name() + " will not use the GPU: the spec has " + library.soname()
                                + ", but not its manifest " + library.manifest(),
                        "mount " + manifest.source().path() + " at " + manifest.path() + ", or " + regenerate));
    }
}
