package dev.cdigen.internal.runtime;

import static java.util.stream.Collectors.joining;

import dev.cdigen.host.Host;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.text.Json;
import dev.cdigen.internal.text.Node;
import dev.cdigen.internal.text.SyntaxException;
import dev.cdigen.registry.Registry;
import dev.cdigen.spec.ContainerEdits;
import dev.cdigen.spec.Device;
import dev.cdigen.spec.DeviceNode;
import dev.cdigen.spec.Hook;
import dev.cdigen.spec.Spec;
import dev.cdigen.spec.SpecFormat;
import dev.cdigen.testing.Exec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/**
 * The program under each of its names in a directory, with specs, their table and a bundle. Its real runtime is
 * {@code echo}. The host has two GPUs and a MIG device, whose nodes are this machine's {@code /dev/zero}.
 */
final class Installation {
    static final String UUID_0 = "GPU-00000000-2222-3333-4444-555555555555";
    static final String UUID_1 = "GPU-11111111-2222-3333-4444-555555555555";
    static final String MIG = "MIG-aaaaaaaa-2222-3333-4444-555555555555";

    private final Path root;

    Installation(Path root) throws IOException {
        this.root = root;
        for (String directory : List.of("bin", "real", "cdi", "bundle", "device-plugins")) {
            Files.createDirectory(path(directory));
        }
        Files.createSymbolicLink(path("real/runc"), Path.of("/bin/echo"));
        for (String name : List.of(RuntimeProgram.RUNC, RuntimeProgram.HOOK, RuntimeProgram.CLI)) {
            Files.createSymbolicLink(path("bin/" + name), Path.of(RuntimeProgram.RUNTIME));
        }
        install(UnaryOperator.identity());
        specs(
                Spec.builder("nvidia.com/gpu")
                        .edits(nodes("ctl")
                                .addEnv("NVIDIA_VISIBLE_DEVICES=void")
                                .addHook(Hook.of("createContainer", "/bin/true", List.of("true", "<a>"), List.of()))
                                .build())
                        .addDevice(device("0", "0"))
                        .addDevice(device(UUID_0, "0"))
                        .addDevice(device("1", "1"))
                        .addDevice(device(UUID_1, "1"))
                        .addDevice(device("2:0", "mig"))
                        .addDevice(device(MIG, "mig"))
                        .addDevice(device("all", "0", "1"))
                        .build(),
                mode("gds", "all"),
                mode("mofed", "all"),
                mode("nvswitch", "all"),
                mode("imex-channel", "3"));
    }

    private static Spec mode(String name, String device) {
        return Spec.builder("nvidia.com/" + name)
                .addDevice(device(device, name))
                .build();
    }

    private static Device device(String name, String... nodes) {
        return Device.of(name, nodes(nodes).build());
    }

    private static ContainerEdits.Builder nodes(String... names) {
        ContainerEdits.Builder edits = ContainerEdits.builder();
        for (String name : names) {
            edits.addDeviceNode(
                    DeviceNode.builder("/dev/" + name).hostPath("/dev/zero").build());
        }
        return edits;
    }

    Path path(String relative) {
        return root.resolve(relative);
    }

    RuntimeSettings settings() {
        return RuntimeSettings.DEFAULTS
                .withTable(HostPath.of(path("table").toString()))
                .withPluginDirectories(List.of(
                        HostPath.of(path("no-kubelet").toString()),
                        HostPath.of(path("device-plugins").toString())));
    }

    void install(UnaryOperator<RuntimeSettings> change) throws IOException {
        program("bin/" + RuntimeProgram.RUNTIME, RuntimeProgram.bytes("x86_64", change.apply(settings())));
    }

    /** Another process writes it: a child that this JVM starts meanwhile would hold it open, and so keep it from running. */
    Path program(String relative, byte[] content) throws IOException {
        Path source = Files.write(path("program"), content);
        Files.setPosixFilePermissions(source, PosixFilePermissions.fromString("rwxr-xr-x"));
        Exec.run("install", source, path(relative)).requireSuccess();
        return path(relative);
    }

    /** Writes specs over the first few, and the table for all. */
    void specs(Spec... specs) throws IOException {
        for (int i = 0; i < specs.length; i++) {
            Files.writeString(path("cdi/" + i + ".json"), specs[i].text(SpecFormat.JSON));
        }
        List<HostPath> directories = List.of(HostPath.of(path("cdi").toString()));
        Files.writeString(path("table"), RuntimeTable.text(Machine.of(Host.local()), directories));
    }

    String inject(String config, List<String> devices) throws IOException {
        return Registry.read(Host.local(), List.of(path("cdi").toString())).inject(config, "config.json", devices);
    }

    /** Prepares a call in the bundle, with nothing in the environment but a PATH on which our {@code runc} is first. */
    ProcessBuilder call(String name, Object... arguments) {
        List<String> line = new ArrayList<>(List.of(path("bin/" + name).toString()));
        for (Object argument : arguments) {
            line.add(argument.toString());
        }
        ProcessBuilder call = new ProcessBuilder(line).directory(path("bundle").toFile());
        call.environment().clear();
        call.environment().put("PATH", path("bin") + ":" + path("real"));
        return call;
    }

    Exec create(String name, Object config) throws IOException {
        Files.writeString(path("bundle/config.json"), config.toString());
        return Exec.run(
                call(name, "--log", path("log"), "--log-format", "json", "create", "--bundle", path("bundle"), "id"));
    }

    /** Creates a container, and returns the names of the nodes in its config. */
    String nodesOf(String name, Object config) throws IOException {
        create(name, config).requireSuccess();
        return parse(config()).member("linux").flatMap(linux -> linux.member("devices")).stream()
                .flatMap(devices -> ((Node.Sequence) devices).items().stream())
                .map(device -> device.member("path").flatMap(Node::string).orElseThrow())
                .map(path -> path.substring("/dev/".length()))
                .collect(joining(" "));
    }

    String config() throws IOException {
        return Files.readString(path("bundle/config.json"));
    }

    /** Returns JSON as values that are equal whatever its layout and the order of its members. */
    static Object meaning(String json) {
        return meaning(parse(json));
    }

    private static Object meaning(Node node) {
        if (node instanceof Node.Mapping mapping) {
            Map<String, Object> members = new TreeMap<>();
            mapping.members().forEach((name, value) -> members.put(name, meaning(value)));
            return members;
        }
        if (node instanceof Node.Sequence sequence) {
            return sequence.items().stream().map(Installation::meaning).toList();
        }
        Node.Scalar scalar = (Node.Scalar) node;
        return scalar.kind() == Node.Kind.STRING ? '"' + scalar.text() + '"' : scalar.text();
    }

    private static Node parse(String json) {
        try {
            return Json.parse(json);
        } catch (SyntaxException e) {
            throw new AssertionError("not JSON: " + json, e);
        }
    }
}
