package dev.cdigen.discover.internal;

import dev.cdigen.finding.Code;
import dev.cdigen.host.internal.ContainerPath;
import dev.cdigen.host.internal.FileStatus;
import dev.cdigen.host.internal.HostPath;
import dev.cdigen.host.internal.Resolved;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Finds the desktop driver's programs, firmware, sockets and manifests. */
final class NvmlExtras {
    static final List<String> USUAL_PATH =
            List.of("/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin", "/sbin", "/bin");
    static final String NIXOS_PATH = "/run/current-system/sw/bin";

    private static final List<String> PROGRAMS = List.of(
            "nvidia-smi",
            "nvidia-debugdump",
            "nvidia-persistenced",
            "nvidia-cuda-mps-control",
            "nvidia-cuda-mps-server",
            "nvidia-imex",
            "nvidia-imex-ctl");
    private static final List<String> SOCKETS = List.of("nvidia-persistenced/socket", "nvidia-fabricmanager/socket");
    private static final List<String> MANIFESTS = List.of(
            "vulkan/icd.d/nvidia_icd*.json",
            "vulkan/icd.d/nvidia_layers.json",
            "vulkan/implicit_layer.d/nvidia_layers.json",
            "glvnd/egl_vendor.d/*nvidia*.json",
            "egl/egl_external_platform.d/*nvidia*.json",
            "OpenCL/vendors/nvidia.icd",
            "nvidia/nvoptix.bin",
            "X11/xorg.conf.d/10-nvidia.conf",
            "X11/xorg.conf.d/nvidia-drm-outputclass.conf");
    private static final List<String> USUAL_CONFIG = List.of("/etc", "/usr/local/share", "/usr/share");

    private final Search search;
    private final Roots roots;
    private final DriverFiles files;

    /** The directories above the libraries, where a self-contained installation has its {@code bin} and {@code share}. */
    private final List<Place> prefixes = new ArrayList<>();

    NvmlExtras(Search search, List<Place> libraryDirectories) throws IOException {
        this.search = search;
        this.roots = search.roots();
        this.files = search.files();
        for (Place directory : libraryDirectories) {
            prefixes.add(directory.parent());
            // On NixOS the directory is a farm of links into the driver's store path.
            directory
                    .append(Libraries.LIBCUDA)
                    .findFile()
                    .ifPresent(file -> prefixes.add(roots.placeOf(file).parent().parent()));
        }
    }

    void add(String version) throws IOException {
        addPrograms();
        addFirmware(version);
        addSockets();
        addManifests();
    }

    Optional<Resolved> findProgram(String name) throws IOException {
        Optional<Place> place = placeOfProgram(name);
        return place.isEmpty() ? Optional.empty() : place.get().find();
    }

    private Optional<Place> placeOfProgram(String name) throws IOException {
        List<Place> directories = new ArrayList<>();
        USUAL_PATH.forEach(directory -> directories.add(roots.inDriver(directory)));
        prefixes.forEach(prefix -> directories.add(prefix.append("bin")));
        directories.add(roots.onHost(NIXOS_PATH));
        directories.add(roots.inDriver("/opt/bin"));
        Optional<Place> script = Optional.empty();
        for (Place directory : directories) {
            Place program = directory.append(name);
            Optional<Resolved> file =
                    program.find().filter(found -> found.status().isExecutable());
            // Some hosts put a wrapper script on the PATH, which is of no use without the program that it runs.
            if (file.isPresent() && files.elf(file.get()).isPresent()) {
                return Optional.of(program);
            }
            if (file.isPresent() && script.isEmpty()) {
                script = Optional.of(program);
            }
        }
        return script;
    }

    private void addPrograms() throws IOException {
        for (String name : PROGRAMS) {
            Optional<Place> program = placeOfProgram(name);
            if (program.isPresent() && search.wants(HostPath.ROOT.append(name))) {
                String directory = program.get().parent().path().toString();
                if (!directory.equals(NIXOS_PATH)) {
                    addAt(files.containerPath(program.get()), program.get());
                }
                if (!USUAL_PATH.contains(directory)) {
                    addAt(ContainerPath.of("/usr/bin").append(name), program.get());
                }
            }
        }
    }

    private void addFirmware(String version) throws IOException {
        String custom = roots.host()
                .text(HostPath.of("/sys/module/firmware_class/parameters/path"))
                .orElse("")
                .strip();
        String kernel = roots.host()
                .text(HostPath.of("/proc/sys/kernel/osrelease"))
                .orElse("")
                .strip();
        List<Place> directories =
                new ArrayList<>(custom.startsWith("/") ? List.of(roots.referredTo(custom)) : List.of());
        for (String below : List.of("updates/" + kernel, "updates", kernel, "")) {
            directories.add(roots.inDriver("/lib/firmware").append(below));
        }
        for (Place directory : directories) {
            List<Place> images = directory
                    .append("nvidia")
                    .append(version)
                    .append("gsp*.bin")
                    .expand();
            for (Place image : images) {
                addAt(files.containerPath(image), image);
            }
            if (!images.isEmpty()) {
                return;
            }
        }
    }

    private void addSockets() throws IOException {
        for (String socket : SOCKETS) {
            if (!addWritable(roots.inDriver("/run").append(socket))) {
                addWritable(roots.inDriver("/var/run").append(socket));
            }
        }
        addMpsPipes(roots.inDriver("/tmp/nvidia-mps"));
    }

    /** Anyone can make a directory or a link in {@code /tmp}, and every container would then get it, writable. */
    private void addMpsPipes(Place pipes) throws IOException {
        Optional<FileStatus> status = pipes.tree().findEntry(pipes.path()).map(Resolved::status);
        if (status.isEmpty() || !search.wants(pipes.path())) {
            return;
        }
        if (status.get().uid() != 0 || status.get().isLink()) {
            search.findings()
                    .add(Code.FILE_LEFT_OUT.at(
                            pipes,
                            "this is not root's own directory",
                            "if containers are to use MPS, add it with --mount"));
        } else if (addWritable(pipes)) {
            search.findings()
                    .add(Code.MPS_INCLUDED.at(
                            pipes,
                            "containers will not start once this is gone, as after a reboot",
                            "generate again whenever MPS is started or stopped"));
        }
    }

    private boolean addWritable(Place place) throws IOException {
        try {
            // No link is followed: a daemon's user owns the socket's directory, and could point one anywhere.
            Optional<Resolved> found = place.tree()
                    .findEntry(place.path())
                    .filter(entry -> !entry.status().isLink());
            if (found.isPresent() && search.wants(place.path())) {
                files.add(new DriverFile(
                        files.containerPath(place),
                        found.get(),
                        Optional.empty(),
                        Optional.empty(),
                        place.toString(),
                        Set.of(DriverFile.Trait.WRITABLE)));
            }
            return found.isPresent();
        } catch (AccessDeniedException e) {
            search.findings().add(Code.FILE_LEFT_OUT.at(place, "permission denied", "run as root to include it"));
            return true;
        }
    }

    private void addManifests() throws IOException {
        List<Place> directories = new ArrayList<>();
        for (String directory : search.options().configSearchPaths()) {
            directories.add(roots.namedDirectory("--config-search-path", directory));
        }
        USUAL_CONFIG.forEach(directory -> directories.add(roots.inDriver(directory)));
        prefixes.forEach(prefix -> directories.addAll(List.of(prefix.append("share"), prefix.append("etc"), prefix)));
        Set<String> taken = new HashSet<>();
        for (Place directory : directories) {
            for (String pattern : MANIFESTS) {
                for (Place manifest : directory.append(pattern).expand()) {
                    String name = manifest.path().below(directory.path());
                    if (name.contains("i686") || !search.wants(HostPath.of(name))) {
                        continue;
                    }
                    if (manifest.findFile().isEmpty()) {
                        search.findings()
                                .add(Code.FILE_LEFT_OUT.at(
                                        manifest,
                                        "this manifest is a dangling link, or no regular file",
                                        "reinstall it, if containers need it"));
                    } else if (taken.add(name)) {
                        addManifest(manifest, directory, name);
                    }
                }
            }
        }
    }

    private void addManifest(Place manifest, Place directory, String name) throws IOException {
        String base = directory.path().toString();
        if (name.startsWith("/vulkan/") || name.startsWith("/OpenCL/")) {
            base = "/etc";
        } else if (!USUAL_CONFIG.contains(base)) {
            base = "/usr/share";
        }
        addAt(ContainerPath.of(base + name), manifest);
        // Loaders built with Nix look only there.
        if (directory.path().toString().startsWith("/run/opengl-driver/")) {
            addAt(files.containerPath(manifest), manifest);
        }
    }

    private void addAt(ContainerPath path, Place place) throws IOException {
        Optional<Resolved> file = place.findFile();
        if (file.isPresent()) {
            files.add(files.entry(path, file.get(), place.toString()));
        }
    }
}
