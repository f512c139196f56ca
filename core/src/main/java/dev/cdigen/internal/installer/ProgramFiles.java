package dev.cdigen.internal.installer;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.edit.Entries;
import dev.cdigen.internal.edit.HostFiles;
import dev.cdigen.internal.edit.Write;
import dev.cdigen.internal.engine.EngineConfig.OciRuntime;
import dev.cdigen.internal.engine.GpusFlag;
import dev.cdigen.internal.engine.Installation;
import dev.cdigen.internal.engine.ProgramPath;
import dev.cdigen.internal.host.Elf;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Resolved;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.runtime.RuntimeProgram;
import dev.cdigen.internal.runtime.RuntimeSettings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The files of a host that have the name of one of NVIDIA's programs, or of runc. No record says which are ours: their
 * content does, and NVIDIA's are kept beside them. So a kill or a lost record cannot confuse the two.
 */
final class ProgramFiles {
    static final List<String> RUNTIMES =
            List.of(RuntimeProgram.RUNTIME, RuntimeProgram.RUNTIME + ".cdi", RuntimeProgram.RUNTIME + ".legacy");

    static final List<String> HOOKS = List.of(RuntimeProgram.HOOK, "nvidia-container-toolkit");

    /** Where NVIDIA's packages, its GPU Operator and our NixOS module install, and what is before those on the usual PATH. */
    static final List<HostPath> USUAL_DIRECTORIES = ProgramPath.USUAL
            .plus(HostPath.of("/usr/local/nvidia/toolkit"))
            .plus(HostPath.of("/run/cdigen-runtime/bin"))
            .directories();

    private final VisibleHost host;
    private final HostFiles files;
    private final Set<HostPath> directories = new LinkedHashSet<>();
    private final Set<HostPath> named = new LinkedHashSet<>();

    /** Looks in the usual directories, on the engines' paths, and wherever their configs name NVIDIA's runtime. */
    ProgramFiles(VisibleHost host, List<Installation> engines) throws IOException {
        this.host = host;
        this.files = new HostFiles(host.tree());
        List<HostPath> all = new ArrayList<>(USUAL_DIRECTORIES);
        for (Installation engine : engines) {
            GpusFlag.runcPaths(engine).forEach(path -> all.addAll(path.directories()));
            for (OciRuntime runtime : engine.runtimes()) {
                String program = runtime.program().value();
                if (runtime.isNvidias() && (program.startsWith("/") || !program.contains("/"))) {
                    HostPath path = engine.read()
                            .path()
                            .find(program, host)
                            .orElse(usualDirectory().resolve(program));
                    all.add(path.parent());
                    named.add(entry(path));
                }
            }
        }
        for (HostPath directory : all) {
            host.peek(directory).ifPresent(found -> directories.add(found.path()));
        }
    }

    /** Returns where NVIDIA's program is kept while ours has its place. */
    static HostPath backupOf(HostPath path) {
        return HostPath.of(path + ".cdigen-aside");
    }

    /** Returns where a new program goes. In NVIDIA's own directory, its packages replace ours if they are installed. */
    HostPath usualDirectory() throws IOException {
        HostPath packaged = HostPath.of("/usr/bin");
        return isReadOnly(packaged) ? HostPath.of("/usr/local/bin") : packaged;
    }

    boolean isReadOnly(HostPath directory) throws IOException {
        HostPath real = files.realPath(directory);
        return real.isInNixStore() || host.mountOptions(real).contains("ro");
    }

    /** Returns a path with the links among its directories followed, so that each file has one. */
    HostPath entry(HostPath path) throws IOException {
        return files.realPath(path.parent()).append(path.name());
    }

    /** Returns the paths at which a config names NVIDIA's runtime, whatever is there. */
    List<HostPath> named() {
        return List.copyOf(named);
    }

    /** Returns every path that a program with one of these names may have. */
    List<HostPath> places(List<String> names) {
        Stream<HostPath> usual =
                names.stream().flatMap(name -> directories.stream().map(directory -> directory.append(name)));
        return Stream.concat(usual, names.equals(RUNTIMES) ? named.stream() : Stream.empty())
                .distinct()
                .toList();
    }

    /** Returns the programs that are not ours. A link to another of them is left out, since it follows that one. */
    List<HostPath> foreign(List<String> names) throws IOException {
        List<HostPath> places = places(names);
        return Lists.filter(places, path -> {
            Optional<Resolved> file =
                    host.peek(path).filter(found -> found.status().isFile());
            return file.isPresent()
                    && (file.get().path().equals(path)
                            || !places.contains(file.get().path()))
                    && !RuntimeProgram.isAt(path, host);
        });
    }

    List<HostPath> own(List<String> names) throws IOException {
        return Lists.filter(places(names), path -> !host.isLink(path) && RuntimeProgram.isAt(path, host));
    }

    /** Returns all of ours, in an order in which each can work as soon as it is written. */
    List<HostPath> own() throws IOException {
        return Lists.flatMap(
                List.of(
                        List.of(RuntimeProgram.RUNC),
                        RUNTIMES,
                        HOOKS,
                        List.of(RuntimeProgram.CLI, RuntimeProgram.CDI_HOOK)),
                this::own);
    }

    /** Returns the runtimes and hooks that show NVIDIA's toolkit to be in use. */
    List<HostPath> toolkit() throws IOException {
        return Lists.concat(foreign(RUNTIMES), foreign(HOOKS));
    }

    boolean exists(HostPath entry) throws IOException {
        return host.peek(entry).isPresent() || host.isLink(entry);
    }

    boolean hasBackup(HostPath path) throws IOException {
        return exists(backupOf(path));
    }

    /** Returns what a copy of ours was installed with. */
    Optional<RuntimeSettings> settingsOf(HostPath path) throws IOException {
        return RuntimeProgram.isAt(path, host)
                ? RuntimeProgram.settingsOf(host.machine().read(files.realPath(path)))
                : Optional.empty();
    }

    /** Returns the settings of the first runtime of ours, or else of any other copy. */
    Optional<RuntimeSettings> settings() throws IOException {
        return Lists.present(Lists.concat(own(RUNTIMES), own()), this::settingsOf).stream()
                .findFirst();
    }

    /** Plans this release's program at a path, by one rename. */
    Write install(HostPath path, RuntimeSettings settings) throws IOException {
        Entries entries = new Entries(files);
        if (path.name().equals(RuntimeProgram.CDI_HOOK)) {
            return entries.program(
                    path, RuntimeProgram.CDI_HOOK_SCRIPT.getBytes(UTF_8), "a name that Docker looks for");
        }
        String summary = "cdigen's runtime" + (settings.pods().trusted() ? ", which trusts every pod" : "");
        return entries.program(path, RuntimeProgram.bytes(processor().orElseThrow(), settings), summary);
    }

    /** Returns the host's processor; nothing if the runtime is not built for it. A partial copy may have no shell. */
    Optional<String> processor() throws IOException {
        Optional<Resolved> shell = host.peek(HostPath.of("/bin/sh"));
        Optional<Elf> elf = shell.isPresent() ? host.elf(shell.get()) : Optional.empty();
        if (elf.isPresent()) {
            return Optional.ofNullable(Map.of(Elf.X86_64, "x86_64", Elf.AARCH64, "aarch64")
                    .get(elf.get().machine()));
        }
        boolean isArm = exists(HostPath.of("/usr/lib/aarch64-linux-gnu"))
                || (!exists(HostPath.of("/usr/lib/x86_64-linux-gnu"))
                        && "aarch64".equals(System.getProperty("os.arch")));
        return Optional.of(isArm ? "aarch64" : "x86_64");
    }
}
