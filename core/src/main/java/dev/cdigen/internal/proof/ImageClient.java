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
 * The command of Docker or podman, which take the same words and run an imported image.
 *
 * @param command the program, and the options that keep it to this host's engine whatever the user's settings say
 */
record ImageClient(Installation engine, EngineConfig config, List<String> command, Workspace workspace)
        implements Client {

    static Client docker(
            Installation engine, EngineConfig config, HostPath program, HostPath socket, Workspace workspace) {
        List<String> command = List.of(
                "DOCKER_CONTEXT=",
                "DOCKER_TLS=",
                "DOCKER_TLS_VERIFY=",
                "DOCKER_CONTENT_TRUST=",
                "DOCKER_DEFAULT_PLATFORM=",
                "DOCKER_CONFIG=" + workspace.scratch().path(),
                program.toString(),
                "--host=unix://" + socket);
        return new ImageClient(engine, config, command, workspace);
    }

    static Client podman(Installation engine, EngineConfig config, HostPath program, Workspace workspace) {
        return new ImageClient(engine, config, List.of(program.toString(), "--remote=false"), workspace);
    }

    @Override
    public String runCommand() {
        return isPodman() ? "podman run" : "docker run";
    }

    @Override
    public List<Request> requests(String kind, String name) throws IOException {
        List<Request> requests = new ArrayList<>(List.of(Request.byCdiName(kind, name, config)));
        if (!isPodman()) {
            requests.add(dockerGpus(name));
        } else if (!engine.isBefore("5.0.0")) {
            // podman 4 ignores the flag, and podman 5 reads it as a name of this kind.
            requests.add(Request.of("--gpus", name)
                    .unless(!kind.equals(Prover.USUAL_KIND), "no spec is of the kind " + Prover.USUAL_KIND));
        }
        for (EngineConfig.OciRuntime runtime : config.nvidiaRuntimes()) {
            requests.add(Request.byVariable("--runtime", runtime.name(), name)
                    .servedBy(find(runtime.program().value()), engine.host()));
        }
        return requests;
    }

    /** The daemon offers the flag if it finds a hook's name: {@code daemon/devices_nvidia_linux.go} in moby 29.7.2. */
    private Request dockerGpus(String name) throws IOException {
        Request request = Request.of("--gpus", name.equals("all") ? name : "device=" + name);
        if (!engine.isBefore("29.2.0") && find("nvidia-cdi-hook").isPresent()) {
            return request;
        }
        Optional<HostPath> hook = find(RuntimeProgram.HOOK);
        return request.servedBy(hook, engine.host()).unless(hook.isEmpty(), "the daemon is not set up for it");
    }

    @Override
    public Subprocess prepare() throws IOException {
        return workspace.run(
                command,
                "import",
                workspace.scratch().write("image.tar", workspace.image().tar()),
                image());
    }

    @Override
    public Subprocess run(String container, List<String> options) throws IOException {
        return workspace.runContainer(
                command,
                List.of("run", "--rm", "--name", container, "--network=none", "--pull=never", "--log-driver=none"),
                workspace.environmentOptions(),
                options,
                image(),
                ProbeImage.PROBE);
    }

    @Override
    public List<String> clear() throws IOException {
        // A podman that was killed may leave a container in its storage alone. It waits 10 s to stop one by default.
        List<String> found = new ArrayList<>(
                workspace.leftovers(command, "ps", "--all", "--format={{.Names}}", forPodman("--external")));
        for (String container : found) {
            workspace.run(command, "rm", "--force", forPodman("--time=0"), container);
        }
        for (String image : workspace.leftovers(command, "images", "--format={{.Repository}}")) {
            workspace.run(command, "rmi", image);
            found.add(image);
        }
        return found;
    }

    private String image() {
        return "localhost/" + workspace.scratch().name();
    }

    private Optional<HostPath> find(String program) throws IOException {
        return config.path().find(program, engine.host());
    }

    private boolean isPodman() {
        return engine.engine().facts().name().equals("podman");
    }

    private List<String> forPodman(String option) {
        return isPodman() ? List.of(option) : List.of();
    }
}
