package dev.cdigen.internal.discover;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.ContainerPath;
import dev.cdigen.internal.host.HostPath;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** Finds the manifests and other settings of the graphics and OpenCL drivers, and puts them where an image looks. */
final class ManifestSearch {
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
                ManifestCheck.lacking(host, files).stream()
                        .map(ManifestedLibrary::manifest)
                        .toList(),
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
}
