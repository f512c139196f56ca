package dev.cdigen.doctor;

import dev.cdigen.discover.internal.Inventory;
import dev.cdigen.discover.internal.Manifests;
import dev.cdigen.document.Quoted;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.host.internal.Elf;
import dev.cdigen.host.internal.HostPath;
import dev.cdigen.linker.internal.LibraryNames;
import dev.cdigen.linker.internal.SystemDirectories;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Finds libraries that a spec's libraries and manifests ask for, and that neither it nor an image will have. */
final class LibraryNeeds {
    private final Subject subject;
    private final Delivery delivery;
    private final Survey survey;
    private final Optional<Inventory> host;

    LibraryNeeds(Subject subject, Delivery delivery, Survey survey, Optional<Inventory> host) {
        this.subject = subject;
        this.delivery = delivery;
        this.survey = survey;
        this.host = host;
    }

    List<Finding> check() throws IOException {
        // A spec of another of NVIDIA's kinds counts on the main one for the driver.
        if (!delivery.isWhole() || (subject.spec().kind().contains("nvidia.com/") && !subject.isMainGpuSpec())) {
            return List.of();
        }
        List<Finding> findings = new ArrayList<>();
        dependencies().ifPresent(findings::add);
        manifests().ifPresent(findings::add);
        return findings;
    }

    private Optional<Finding> dependencies() throws IOException {
        Map<HostPath, Delivery.Item> leftOut = new LinkedHashMap<>();
        for (Delivery.Item item : delivery.files()) {
            for (String name : item.elf().map(Elf::needed).orElse(List.of())) {
                if (item.isNamed() && LibraryNames.isLibrary(name) && !delivery.provides(name)) {
                    vendorsOwn(name, item).ifPresent(path -> leftOut.putIfAbsent(path, item));
                }
            }
        }
        List<String> needs = leftOut.entrySet().stream()
                .map(entry -> entry.getValue().path().name() + " needs " + entry.getKey())
                .toList();
        return leftOut.values().stream()
                .findFirst()
                .map(first -> Code.DEPENDENCY_LEFT_OUT.at(
                        subject.locate(first.mount()),
                        "libraries will fail to load, as the spec leaves out what they need: " + Phrases.some(needs),
                        "mount those too, or " + subject.regenerate()));
    }

    /**
     * Returns where the host has a library, if it is one that no image brings: NVIDIA's by its name, and another
     * vendor's by lying beside the library that needs it, in a directory of the vendor's own.
     */
    private Optional<HostPath> vendorsOwn(String name, Delivery.Item requester) throws IOException {
        HostPath directory = requester.source().path().parent();
        boolean own = subject.isForGpus()
                ? LibraryNames.isDriverOwn(name)
                : !SystemDirectories.isSearched(directory) && !LibraryNames.isLibc(name);
        if (!own) {
            return Optional.empty();
        }
        if (survey.peek(directory.append(name)).isPresent()) {
            return Optional.of(directory.append(name));
        }
        return host.stream()
                .flatMap(now -> now.libraries().stream())
                .filter(library -> library.name().equals(name))
                .map(library -> library.file().source().path())
                .findFirst();
    }

    private Optional<Finding> manifests() throws IOException {
        Map<String, Delivery.Item> broken = new LinkedHashMap<>();
        for (Delivery.Item item : delivery.files()) {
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
                        subject.locate(first.mount()),
                        "manifests name libraries that the spec does not mount: " + Phrases.some(broken.keySet()),
                        "mount each library or drop its manifest, or " + subject.regenerate()));
    }

    private boolean isDelivered(String library, Delivery.Item manifest) {
        return library.contains("/")
                ? delivery.has(manifest.path().parent().resolve(library))
                : delivery.provides(library);
    }

    private boolean hostLacks(String library) {
        return host.filter(now -> now.libraries().stream().noneMatch(own -> ("/" + library).endsWith("/" + own.name())))
                .isPresent();
    }

    private List<String> librariesNamedBy(Delivery.Item item) throws IOException {
        String name = item.path().name();
        return Manifests.isManifest(name)
                ? Manifests.libraries(name, survey.text(item.source()).orElse(""))
                : List.of();
    }
}
