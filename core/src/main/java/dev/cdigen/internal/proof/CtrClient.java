package dev.cdigen.internal.proof;

import dev.cdigen.internal.engine.EngineConfig;
import dev.cdigen.internal.engine.Installation;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Subprocess;
import dev.cdigen.internal.runtime.RuntimeProgram;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * containerd's own command. It runs a plain directory, so no snapshotter is needed, in a namespace that no kubelet
 * watches. It does not go through CRI: it resolves a CDI name itself, and is told each handler's program.
 */
record CtrClient(Installation engine, EngineConfig config, HostPath program, HostPath socket, Workspace workspace)
        implements Client {

    @Override
    public String runCommand() {
        return "ctr run";
    }

    @Override
    public List<Request> requests(String kind, String name) throws IOException {
        List<Request> requests = new ArrayList<>();
        requests.add(Request.byCdiName(kind, name, config)
                .unless(engine.isBefore("2.0.0"), "ctr takes a CDI name only from containerd 2.0"));
        Optional<HostPath> marker = find(RuntimeProgram.CLI);
        if (marker.isPresent()) {
            requests.add(Request.of("--gpus", "0")
                    .servedBy(marker, engine.host())
                    .unless(!name.matches("all|0"), "it takes only an index"));
        }
        List<String> runtimes = new ArrayList<>();
        config.nvidiaRuntimes()
                .forEach(runtime -> runtimes.add(runtime.program().value()));
        if (runtimes.isEmpty()) {
            find(RuntimeProgram.RUNTIME).ifPresent(runtime -> runtimes.add(runtime.toString()));
        }
        for (String runtime : runtimes.stream().distinct().toList()) {
            requests.add(Request.byVariable("--runc-binary", runtime, name).servedBy(find(runtime), engine.host()));
        }
        return requests;
    }

    @Override
    public Subprocess prepare() throws IOException {
        return workspace.run(command(), "namespaces", "list", "--quiet");
    }

    @Override
    public Subprocess run(String container, List<String> options) throws IOException {
        // The default cgroup has a parent, named after the namespace, which would stay.
        return workspace.runContainer(
                command(),
                List.of(
                        "run",
                        "--rm",
                        "--cgroup=/" + container,
                        "--fifo-dir=" + workspace.scratch().path()),
                workspace.environmentOptions(),
                options,
                "--rootfs",
                workspace.image().unpack(workspace.scratch(), container),
                container,
                ProbeImage.PROBE);
    }

    @Override
    public List<String> clear() throws IOException {
        List<String> found = workspace.leftovers(command(), "containers", "list", "--quiet");
        for (String container : found) {
            workspace.run(command(), "tasks", "delete", "--force", container);
            workspace.run(command(), "containers", "delete", container);
        }
        // containerd refuses this while another run has a container there.
        workspace.run(command(), "namespaces", "remove", Prover.NAME);
        return found;
    }

    /** For {@code --gpus}, ctr looks for containerd and NVIDIA's program on its own PATH. */
    private List<String> command() {
        List<String> path = new ArrayList<>(List.of(program.parent().toString()));
        config.path().directories().forEach(directory -> path.add(directory.toString()));
        return List.of(
                "PATH=" + String.join(":", path),
                program.toString(),
                "--address=" + socket,
                "--namespace=" + Prover.NAME);
    }

    private Optional<HostPath> find(String name) throws IOException {
        return config.path().find(name, engine.host());
    }
}
