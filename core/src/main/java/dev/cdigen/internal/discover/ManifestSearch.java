package dev.cdigen.internal.discover;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.ContainerPath;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.text.Json;
import dev.cdigen.internal.text.SyntaxException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Finds and checks the graphics and OpenCL manifests, and puts them where an image looks. */
final class ManifestSearch {
    /** The manifests that may be absent: servers often lack them, so images bring their own. */
    private static final Set<ManifestedLibrary> BROUGHT_BY_IMAGES =
            Set.of(ManifestedLibrary.EGL, ManifestedLibrary.OPENCL);

    private static final List<String> USUAL_DIRECTORIES = List.of("/etc", "/usr/local/share", "/usr/share");

    private final HostView host;
    private final DriverFiles files;
    private final Findings findings;
    private final List<RootedPath> directories = new ArrayList<>();

    /**
     * Looks where the options say, and then in the usual directories.
     *
     * @param prefixes the directories that hold the {@code share} of a self-contained installation
     */
    ManifestSearch(HostView host, List<RootedPath> prefixes, DriverFiles files, Findings findings) throws IOException {
        this.host = host;
        this.files = files;
        this.findings = findings;
        for (String directory : host.options().configSearchPaths()) {
            directories.add(host.roots().namedDirectory(Option.CONFIG_SEARCH_PATHS, directory));
        }
        USUAL_DIRECTORIES.forEach(directory -> directories.add(host.roots().inDriver(directory)));
        prefixes.forEach(prefix -> directories.addAll(List.of(prefix.append("share"), prefix.append("etc"), prefix)));
    }

    /** Adds what matches the patterns, such as {@code vulkan/icd.d/*.json}. The first directory to have a name provides it. */
    void add(List<String> patterns) throws IOException {
        add(patterns, manifest -> true);
    }

    /** Adds the host's manifest for each library that is among the files without one. Tegra lists often omit them. */
    void addMissing() throws IOException {
        add(
                Lists.map(withoutManifest(), ManifestedLibrary::manifest),
                manifest -> !host.ignored().matches(manifest.path().toString()));
    }

    private void add(List<String> patterns, Predicate<RootedPath> wanted) throws IOException {
        Set<String> taken = new HashSet<>();
        for (RootedPath directory : directories) {
            for (String pattern : patterns) {
                for (RootedPath manifest : directory.append(pattern).expand()) {
                    String name = manifest.path().below(directory.path());
                    if (name.contains("i686")
                            || !host.wants(HostPath.of(name))
                            || host.excludes(manifest.path())
                            || !wanted.test(manifest)) {
                        continue;
                    }
                    if (manifest.findFile().isEmpty()) {
                        findings.add(Code.FILE_LEFT_OUT.at(
                                manifest,
                                "this manifest is a dangling link, or no regular file",
                                "reinstall it, if containers need it"));
                    } else if (taken.add(name)) {
                        add(manifest, directory, name);
                    }
                }
            }
        }
    }

    private void add(RootedPath manifest, RootedPath directory, String name) throws IOException {
        String base = directory.path().toString();
        if (name.startsWith("/vulkan/") || name.startsWith("/OpenCL/")) {
            base = "/etc";
        } else if (!USUAL_DIRECTORIES.contains(base)) {
            base = "/usr/share";
        }
        files.addAt(ContainerPath.of(base + name), manifest);
        // Keep the original path too, because loaders built with Nix look only there.
        if (directory.path().toString().startsWith("/run/opengl-driver/")) {
            files.addAt(files.containerPath(manifest), manifest);
        }
    }

    /** Reports missing and invalid manifests. Loaders skip a bad manifest silently, and fall back to the CPU. */
    void check() throws IOException {
        List<ManifestedLibrary> lacking =
                Lists.filter(withoutManifest(), library -> !BROUGHT_BY_IMAGES.contains(library));
        if (!lacking.isEmpty()) {
            findings.add(Code.FILE_LEFT_OUT.at(
                    lacking.get(0).manifest(),
                    "no manifest is included for "
                            + Lists.join(", ", lacking, ManifestedLibrary::soname)
                            + ", so only an image with its own will load that",
                    "install the driver's manifests, or say where they are with "
                            + Option.CONFIG_SEARCH_PATHS.mention()));
        }
        for (DriverFile file : files.manifests()) {
            if (Stream.of(ManifestedLibrary.values()).anyMatch(library -> library.isLoadedBy(file.path()))) {
                checkSyntax(host.roots().machine(), file).ifPresent(findings::add);
            }
        }
    }

    /** Returns the libraries that are among the files while their wanted manifests are not. */
    private List<ManifestedLibrary> withoutManifest() {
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

    private static Optional<Finding> checkSyntax(Machine machine, DriverFile manifest) throws IOException {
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
