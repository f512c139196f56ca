package dev.cdigen.internal.discover;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.text.Json;
import dev.cdigen.internal.text.SyntaxException;
import java.io.IOException;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reports missing and invalid manifests. Loaders skip a bad manifest silently, and fall back to the CPU. */
final class ManifestCheck {
    /**
     * The manifests whose absence is not reported: servers often lack them, so OpenGL and OpenCL images bring their
     * own.
     */
    private static final Set<ManifestedLibrary> BROUGHT_BY_IMAGES =
            Set.of(ManifestedLibrary.EGL, ManifestedLibrary.OPENCL);

    private ManifestCheck() {}

    static void run(HostView host, DriverFiles files, Findings findings) throws IOException {
        List<ManifestedLibrary> lacking = lacking(host, files).stream()
                .filter(library -> !BROUGHT_BY_IMAGES.contains(library))
                .toList();
        if (!lacking.isEmpty()) {
            findings.add(Code.FILE_LEFT_OUT.at(
                    lacking.get(0).manifest(),
                    "no manifest is included for "
                            + lacking.stream().map(ManifestedLibrary::soname).collect(Collectors.joining(", "))
                            + ", so only an image with its own will load that",
                    "install the driver's manifests, or say where they are with "
                            + Option.CONFIG_SEARCH_PATHS.mention()));
        }
        for (DriverFile file : files.manifests()) {
            if (Stream.of(ManifestedLibrary.values()).anyMatch(library -> library.isLoadedBy(file.path()))) {
                check(host.roots().machine(), file).ifPresent(findings::add);
            }
        }
    }

    /** Returns the libraries that are among the files while their wanted manifests are not. */
    static List<ManifestedLibrary> lacking(HostView host, DriverFiles files) {
        Set<ManifestedLibrary> present = EnumSet.noneOf(ManifestedLibrary.class);
        for (DriverFile file : files.unordered()) {
            if (file.elf().isPresent()) {
                ManifestedLibrary.named(file.elf().get().soname()).ifPresent(present::add);
                ManifestedLibrary.named(file.path().name()).ifPresent(present::add);
            }
        }
        List<DriverFile> manifests = files.manifests();
        return present.stream()
                .filter(library -> host.wants(HostPath.ROOT.append(library.manifest())))
                .filter(library -> manifests.stream().noneMatch(file -> library.isLoadedBy(file.path())))
                .toList();
    }

    private static Optional<Finding> check(Machine machine, DriverFile manifest) throws IOException {
        HostPath file = manifest.source().path();
        if (!machine.knowsContent(file)) {
            return Optional.empty();
        }
        String name = manifest.path().name();
        String text = machine.readText(file);
        String fix = "restore it from the driver's package";
        try {
            if (name.endsWith(".json")) {
                Json.parse(text);
            }
        } catch (SyntaxException e) {
            return Optional.of(Code.MANIFEST_INVALID.at(
                    file + ":" + e.line(), "loaders will skip this manifest: " + e.problem(), fix));
        }
        return Manifests.libraries(name, text).isEmpty()
                ? Optional.of(Code.FILE_LEFT_OUT.at(file, "this manifest names no library, so it loads none", fix))
                : Optional.empty();
    }
}
