package dev.cdigen.internal.discover;

import dev.cdigen.internal.host.ContainerPath;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Resolved;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Finds the driver's programs, and puts them on a container's {@code PATH}. */
final class Programs {
    static final List<String> USUAL_PATH =
            List.of("/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin", "/sbin", "/bin");
    static final String NIXOS_PATH = "/run/current-system/sw/bin";

    private final HostView host;
    private final List<RootedPath> directories = new ArrayList<>();

    /**
     * Looks in the usual directories.
     *
     * @param prefixes the directories that hold the {@code bin} of a self-contained installation
     */
    Programs(HostView host, List<RootedPath> prefixes) {
        this.host = host;
        USUAL_PATH.forEach(directory -> directories.add(host.roots().inDriver(directory)));
        prefixes.forEach(prefix -> directories.add(prefix.append("bin")));
        directories.add(host.roots().onHost(NIXOS_PATH));
        directories.add(host.roots().inDriver("/opt/bin"));
    }

    /** Returns the program called {@code name}. */
    Optional<RootedPath> find(String name) throws IOException {
        Optional<RootedPath> script = Optional.empty();
        for (RootedPath directory : directories) {
            RootedPath program = directory.append(name);
            Optional<Resolved> file =
                    program.find().filter(found -> found.status().isExecutable());
            // Prefer an ELF file: some hosts put a wrapper script on the PATH, which is useless without the real
            // program.
            if (file.isPresent()
                    && host.roots().machine().elf(file.get().path()).isPresent()) {
                return Optional.of(program);
            }
            if (file.isPresent() && script.isEmpty()) {
                script = Optional.of(program);
            }
        }
        return script;
    }

    /** Adds those of {@code names} that exist and are wanted. */
    void addTo(DriverFiles files, List<String> names) throws IOException {
        for (String name : names) {
            Optional<RootedPath> program = find(name);
            if (program.isPresent() && host.wants(HostPath.ROOT.append(name))) {
                String directory = program.get().parent().path().toString();
                if (!directory.equals(NIXOS_PATH)) {
                    files.addAt(files.containerPath(program.get()), program.get());
                }
                if (!USUAL_PATH.contains(directory)) {
                    files.addAt(ContainerPath.of("/usr/bin").append(name), program.get());
                }
            }
        }
    }
}
