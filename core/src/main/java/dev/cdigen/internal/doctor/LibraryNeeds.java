package dev.cdigen.internal.doctor;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.discover.Inventory;
import dev.cdigen.internal.discover.Manifests;
import dev.cdigen.internal.elf.LibraryNames;
import dev.cdigen.internal.elf.SystemDirectories;
import dev.cdigen.internal.host.Elf;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.text.Quoted;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Checks that a spec has every vendor library that its libraries and manifests depend on. */
record LibraryNeeds(
        ExaminedSpec spec,
        Examination examination,
        DeliveredFiles delivered,
        VisibleHost host,
        Optional<Inventory> driver) {
    static List<Finding> check(ExaminedSpec spec, Examination examination) throws IOException {
        Optional<Inventory> driver = examination.driver().inventory();
        return new LibraryNeeds(spec, examination, examination.delivered(spec), examination.host(), driver).unmet();
    }

    private List<Finding> unmet() throws IOException {
        // Skip NVIDIA's extra specs, which rely on the main one for the driver.
        if (!delivered.allFilesReadable()
                || !delivered.hasNoMissingMounts()
                || (spec.content().kind().contains("nvidia.com/") && !spec.isMainGpuSpec())) {
            return List.of();
        }
        List<Finding> findings = new ArrayList<>();
        dependencies().ifPresent(findings::add);
        manifests().ifPresent(findings::add);
        return findings;
    }

    private Optional<Finding> dependencies() throws IOException {
        Map<HostPath, DeliveredFiles.Item> leftOut = new LinkedHashMap<>();
        for (DeliveredFiles.Item item : delivered.files()) {
            for (String name : item.elf().map(Elf::needed).orElse(List.of())) {
                if (item.isNamed() && LibraryNames.isLibrary(name) && !delivered.provides(name)) {
                    findVendorLibrary(name, item).ifPresent(path -> leftOut.putIfAbsent(path, item));
                }
            }
        }
        List<String> needs =
                Lists.map(leftOut.entrySet(), entry -> entry.getValue().path().name() + " needs " + entry.getKey());
        return leftOut.values().stream()
                .findFirst()
                .map(first -> Code.DEPENDENCY_LEFT_OUT.at(
                        spec.locate(first.mount()),
                        "libraries will fail to load, as the spec leaves out what they need: " + Phrases.some(needs),
                        "mount those too, or " + examination.regenerate(spec)));
    }

    /**
     * Returns a library's host path if it is the vendor's, which no image brings. NVIDIA's is known by its name;
     * another vendor's by lying beside its requester, outside the system directories.
     */
    private Optional<HostPath> findVendorLibrary(String name, DeliveredFiles.Item requester) throws IOException {
        HostPath directory = requester.source().path().parent();
        boolean own = spec.isForGpus()
                ? LibraryNames.isDriverOwn(name)
                : !SystemDirectories.isSearched(directory) && !LibraryNames.isLibc(name);
        if (!own) {
            return Optional.empty();
        }
        if (host.peek(directory.append(name)).isPresent()) {
            return Optional.of(directory.append(name));
        }
        return driver.flatMap(now -> now.library(name))
                .map(file -> file.source().path());
    }

    private Optional<Finding> manifests() throws IOException {
        Map<String, DeliveredFiles.Item> broken = new LinkedHashMap<>();
        for (DeliveredFiles.Item item : delivered.files()) {
            List<String> libraries = item.isNamed() ? librariesNamedBy(item) : List.of();
            // The driver's own list of Vulkan layers names some that not every installation has.
            boolean useful = libraries.stream().anyMatch(library -> isDelivered(library, item));
            for (String library : libraries) {
                if (!isDelivered(library, item) && !(useful && hostLacks(library))) {
                    broken.putIfAbsent(item.path().name() + " names " + Quoted.of(library), item);
                }
            }
        }
        return broken.values().stream()
                .findFirst()
                .map(first -> Code.MANIFEST_WITHOUT_LIBRARY.at(
                        spec.locate(first.mount()),
                        "manifests name libraries that the spec does not mount: " + Phrases.some(broken.keySet()),
                        "mount each library or drop its manifest, or " + examination.regenerate(spec)));
    }

    private boolean isDelivered(String library, DeliveredFiles.Item manifest) {
        return library.contains("/")
                ? delivered.has(manifest.path().parent().resolve(library))
                : delivered.provides(library);
    }

    private boolean hostLacks(String library) {
        return driver.filter(now ->
                        now.libraries().stream().noneMatch(own -> ("/" + library).endsWith("/" + own.name())))
                .isPresent();
    }

    private List<String> librariesNamedBy(DeliveredFiles.Item item) throws IOException {
        String name = item.path().name();
        return Manifests.isManifest(name)
                ? Manifests.libraries(name, host.text(item.source()).orElse(""))
                : List.of();
    }
}
