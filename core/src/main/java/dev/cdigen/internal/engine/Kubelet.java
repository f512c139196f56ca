package dev.cdigen.internal.engine;

import dev.cdigen.engine.Setting;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.internal.containerd.RancherConfig;
import dev.cdigen.internal.gpu.GpuResource;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.text.Node;
import dev.cdigen.internal.text.SyntaxException;
import dev.cdigen.internal.text.Yaml;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A host's kubelet, whose engine is whichever listens on the socket that it uses.
 *
 * @param place the process, unit or file that shows it
 * @param socket nothing if only its files were found, and no engine's socket
 * @param usesDocker whether that socket is of cri-dockerd, which runs pods in Docker
 */
public record Kubelet(String place, Optional<HostPath> socket, boolean usesDocker) {
    static final String K3S_DOCKER = "/run/k3s/cri-dockerd/cri-dockerd.sock";

    private static final String K0S = "/run/k0s/containerd.sock";
    private static final String MICROK8S = "/var/snap/microk8s/common/run/containerd.sock";
    private static final String ENDPOINT = "container-runtime-endpoint";

    /** Where nothing names a socket, the first that exists is taken. containerd may be there for Docker alone. */
    private static final List<String> USUAL_SOCKETS = List.of(
            K3S_DOCKER,
            Rancher.SOCKET.toString(),
            K0S,
            MICROK8S,
            "/run/cri-dockerd.sock",
            "/run/dockershim.sock",
            CriO.SOCKET.toString(),
            ContainerdEngine.SOCKET.toString());

    /** What a kubelet has once it is configured. Its directories alone say nothing, as they stay after it has gone. */
    private static final List<String> TRACES =
            List.of("/var/lib/kubelet/pods", "/var/lib/kubelet/device-plugins", "/etc/kubernetes/kubelet.conf");

    /** The kubelets that come with a containerd, each with a place that shows it even while it is stopped. */
    private static final List<Kubelet> EMBEDDED = List.of(
            new Kubelet("/var/lib/k0s/containerd", Optional.of(HostPath.of(K0S)), false),
            new Kubelet("/var/snap/microk8s/current/args", Optional.of(HostPath.of(MICROK8S)), false));

    /** Returns the host's kubelet, if it has one. */
    public static Optional<Kubelet> on(VisibleHost host) throws IOException {
        return on(host, Daemons.on(host));
    }

    /** Asks a running kubelet first, then the settings of whatever would start one, and last looks for its files. */
    static Optional<Kubelet> on(VisibleHost host, Daemons daemons) throws IOException {
        Optional<Daemon> running = daemons.first("kubelet").or(() -> daemons.first("kubelite"));
        if (running.isPresent()) {
            String usual = running.get().name().equals("kubelite") ? MICROK8S : ContainerdEngine.SOCKET.toString();
            Launch launch = running.get().launch();
            Optional<String> dockershim = Optional.of("/run/dockershim.sock")
                    .filter(unused -> launch.value("network-plugin").isPresent());
            return Optional.of(
                    using(endpoint(launch, host).or(() -> dockershim).orElse(usual), launch.place(), daemons));
        }
        for (RancherConfig rancher : List.of(RancherConfig.K3S, RancherConfig.RKE2)) {
            RancherSettings settings = new RancherSettings(rancher, host, daemons);
            if (settings.isPresent()) {
                Setting<String> socket = settings.otherEngine().orElse(EngineConfig.builtIn(Rancher.SOCKET.toString()));
                return Optional.of(using(socket.value(), socket.location().orElse(rancher.name()), daemons));
            }
        }
        Launch unit = ServiceUnit.read("kubelet", host, Optional.empty()).launch();
        Optional<String> named = endpoint(unit, host);
        return named.isPresent() ? Optional.of(using(named.get(), unit.place(), daemons)) : byTraces(host, daemons);
    }

    /** Returns the first of the sockets that engines usually have, or else containerd's. */
    public static HostPath usualSocket(VisibleHost host) throws IOException {
        return HostPath.of(firstPresent(USUAL_SOCKETS, host).orElse(ContainerdEngine.SOCKET.toString()));
    }

    /** Returns the path of a socket that is written with or without {@code unix://}. */
    public static HostPath socketAt(String endpoint) {
        return HostPath.ROOT.resolve(endpoint.replaceFirst("^(unix://)?(/var(?=/run/))?", ""));
    }

    /** Returns whether this engine runs its pods. If its socket is not known, any engine with CRI may. */
    public boolean uses(Installation engine) throws IOException {
        if (engine.user().isPresent() || usesDocker != (engine.engine() instanceof Docker)) {
            return false;
        }
        Optional<HostPath> served = engine.engine().socket(engine);
        return served.isPresent() && (usesDocker || socket.isEmpty() || isAt(served.get(), engine.host()));
    }

    boolean isAt(HostPath other, VisibleHost host) throws IOException {
        return socket.isPresent()
                && !host.leadingTo(socket.get(), List.of(other)).isEmpty();
    }

    /** Returns why no pod can get a CDI device, or why that cannot be told, given all of the host's engines. */
    public Optional<Finding> check(List<Installation> engines, VisibleHost host) throws IOException {
        if (usesDocker) {
            return Optional.of(Code.KUBELET_ON_DOCKER.at(
                    place,
                    "the kubelet runs its pods in Docker, through cri-dockerd, which drops their CDI devices",
                    "move the kubelet to containerd or CRI-O"));
        }
        for (Installation engine : engines) {
            if (uses(engine)) {
                return Optional.empty();
            }
        }
        HostPath ownSocket = HostPath.of(GpuResource.PLUGIN_DIRECTORY).append(GpuResource.KUBELET_SOCKET);
        if (socket.isEmpty() && host.peek(ownSocket).isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(Code.ENGINE_NOT_UNDERSTOOD.at(
                place,
                "the kubelet's engine"
                        + socket.map(path -> ", at " + path + ",").orElse("")
                        + " was not found, so nothing is known of its pods",
                "start its containerd or CRI-O, and run this again as root"));
    }

    private static Kubelet using(String endpoint, String place, Daemons daemons) {
        HostPath socket = socketAt(endpoint);
        boolean usesDocker = socket.name().matches("(cri-dockerd?|dockershim)\\.sock")
                || daemons.first("cri-dockerd")
                        .flatMap(shim -> shim.launch().value(ENDPOINT))
                        .filter(served -> socketAt(served).equals(socket))
                        .isPresent();
        return new Kubelet(place, Optional.of(socket), usesDocker);
    }

    private static Optional<Kubelet> byTraces(VisibleHost host, Daemons daemons) throws IOException {
        for (Kubelet embedded : EMBEDDED) {
            if (host.peek(HostPath.of(embedded.place())).isPresent()) {
                return Optional.of(embedded);
            }
        }
        Optional<String> trace = firstPresent(TRACES, host);
        if (trace.isEmpty()) {
            trace = ProgramPath.USUAL.find("kubelet", host).map(HostPath::toString);
        }
        Optional<String> socket = firstPresent(USUAL_SOCKETS, host);
        return trace.map(place ->
                socket.map(path -> using(path, place, daemons)).orElse(new Kubelet(place, Optional.empty(), false)));
    }

    /** A flag wins over the config's drop-ins, and those over the config. */
    private static Optional<String> endpoint(Launch launch, VisibleHost host) throws IOException {
        List<HostPath> files = new ArrayList<>(launch.file("config").stream().toList());
        for (HostPath directory : launch.file("config-dir").stream().toList()) {
            host.peekList(directory).stream()
                    .filter(name -> name.endsWith(".conf"))
                    .forEach(name -> files.add(directory.append(name)));
        }
        Optional<String> endpoint = Optional.empty();
        for (HostPath file : files) {
            Optional<String> earlier = endpoint;
            endpoint = endpointIn(file, host).or(() -> earlier);
        }
        return launch.value(ENDPOINT).isPresent() ? launch.value(ENDPOINT) : endpoint;
    }

    private static Optional<String> endpointIn(HostPath file, VisibleHost host) throws IOException {
        try {
            return Yaml.parseFirst(
                            host.attempt(() -> host.tree().text(file).orElse(""))
                                    .orElse(""),
                            later -> {})
                    .member("containerRuntimeEndpoint")
                    .flatMap(Node::string)
                    .filter(endpoint -> !endpoint.isEmpty());
        } catch (SyntaxException namesNone) {
            return Optional.empty();
        }
    }

    private static Optional<String> firstPresent(List<String> paths, VisibleHost host) throws IOException {
        for (String path : paths) {
            if (host.peek(HostPath.of(path)).isPresent()) {
                return Optional.of(path);
            }
        }
        return Optional.empty();
    }
}
