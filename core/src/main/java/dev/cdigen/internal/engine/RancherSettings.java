package dev.cdigen.internal.engine;

import dev.cdigen.engine.Setting;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.internal.containerd.RancherConfig;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.text.Node;
import dev.cdigen.internal.text.SyntaxException;
import dev.cdigen.internal.text.Yaml;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The settings of k3s or RKE2 itself. A flag wins over the YAML files, of which a later one wins ({@code
 * pkg/configfilearg/parser.go} in k3s, commit 00d3f86). k3s hides its flags once it runs, so its unit counts as well.
 */
final class RancherSettings {
    private static final String ENDPOINT = "container-runtime-endpoint";
    private static final Pattern OWN_PROGRAM = Pattern.compile("(/.+)/data/[^/]+/bin/[^/]+");

    private final RancherConfig usual;
    private final VisibleHost host;
    private final Optional<Daemon> process;

    /** The units' and then the process's. */
    private final List<Launch> launches = new ArrayList<>();

    private final Map<HostPath, Node> files = new LinkedHashMap<>();
    private final List<Finding> faults = new ArrayList<>();

    RancherSettings(RancherConfig usual, VisibleHost host, Daemons daemons) throws IOException {
        this.usual = usual;
        this.host = host;
        this.process = daemons.first(usual.name());
        for (String service : services()) {
            Launch unit = ServiceUnit.read(service, host, Optional.empty()).launch();
            if (startsNode(service, unit.command())) {
                launches.add(unit);
            }
        }
        process.ifPresent(running -> launches.add(running.launch()));
        HostPath main = variable("CONFIG_FILE")
                .or(() -> flag("config", "c").map(Setting::value))
                .map(HostPath.ROOT::resolve)
                .orElse(usual.settings());
        readFile(main);
        for (String name : host.peekList(HostPath.of(main + ".d"))) {
            if (name.matches("(?i).*\\.ya?ml")) {
                readFile(HostPath.of(main + ".d/" + name));
            }
        }
    }

    /** Returns whether the host has it: as a process, as a unit, or by its files, which only root may see. */
    boolean isPresent() throws IOException {
        return !launches.isEmpty() || !files.isEmpty() || !faults.isEmpty() || hasRun();
    }

    /** Returns whether it has written its containerd's config. One that uses another engine writes none. */
    boolean hasRun() throws IOException {
        RancherConfig config = config();
        return host.peek(config.data()).isPresent() && host.mayHave(config.config());
    }

    /** Returns its files, in the data directory that it is set to use, or else the one from which it runs. */
    RancherConfig config() {
        return value("data-dir", "d")
                .map(Setting::value)
                .or(() -> variable("DATA_DIR"))
                .or(() -> process.flatMap(Daemon::executable)
                        .map(program -> OWN_PROGRAM.matcher(program.toString()))
                        .filter(Matcher::matches)
                        .map(program -> program.group(1)))
                .map(data -> new RancherConfig(usual.name(), HostPath.ROOT.resolve(data)))
                .orElse(usual);
    }

    /** Returns the socket that its kubelet uses, unless that is its own containerd's. */
    Optional<Setting<String>> otherEngine() {
        Optional<Setting<String>> docker = launches.stream()
                .flatMap(launch -> launch.toggle("docker").map(on -> at(launch, on.toString())).stream())
                .reduce((earlier, later) -> later)
                .or(() -> inFiles("docker"));
        return kubeletsEndpoint()
                .or(() -> docker.filter(on -> Launch.isTrue(on.value()))
                        .map(on -> new Setting<>(Kubelet.K3S_DOCKER, on.location())))
                .or(() -> value(ENDPOINT));
    }

    /** Returns the socket among the arguments that it passes on to its kubelet, which win over its own. */
    private Optional<Setting<String>> kubeletsEndpoint() {
        List<Setting<String>> arguments = allInFiles("kubelet-arg");
        for (Launch launch : launches) {
            launch.values("kubelet-arg").forEach(argument -> arguments.add(at(launch, argument)));
        }
        return arguments.stream()
                .filter(argument -> argument.value().matches("-*" + ENDPOINT + "=.+"))
                .map(argument -> new Setting<>(argument.value().split("=", 2)[1], argument.location()))
                .reduce((earlier, later) -> later);
    }

    /** Returns a setting by its long name and any short one. */
    Optional<Setting<String>> value(String... names) {
        return flag(names)
                .or(() -> inFiles(names))
                .filter(setting -> !setting.value().isEmpty());
    }

    /** Returns an error for each file that could not be parsed. */
    List<Finding> faults() {
        return faults;
    }

    /** Returns the unit that runs it, or else all that may. An installation can have a name, as in {@code k3s-edge}. */
    private List<String> services() throws IOException {
        Optional<String> running = process.flatMap(Daemon::unit).filter(unit -> unit.startsWith(usual.name()));
        return running.isPresent()
                ? List.of(running.get())
                : ServiceUnit.names(host).stream()
                        .filter(name -> name.equals(usual.name()) || name.startsWith(usual.name() + "-"))
                        .toList();
    }

    /** A unit such as {@code k3s-backup} only shares the name, and its flags are another program's. */
    private boolean startsNode(String service, List<String> command) {
        return service.matches(usual.name() + "(-server|-agent)?")
                ? !command.isEmpty()
                : command.contains("server") || command.contains("agent");
    }

    private void readFile(HostPath file) throws IOException {
        Optional<String> text = host.peek(file).isEmpty()
                ? Optional.empty()
                : host.attempt(() -> host.tree().text(file).orElse(""));
        try {
            if (text.isPresent() && !text.get().lines().allMatch(line -> line.matches("\\s*(#.*|---\\s*)?"))) {
                files.put(file, Yaml.parseFirst(text.get(), laterDocument -> {}));
            }
        } catch (SyntaxException e) {
            faults.add(Code.ENGINE_CONFIG_INVALID.at(
                    file + ":" + e.line(),
                    "these settings of " + usual.name() + " cannot be read: " + e.getMessage(),
                    "correct this line"));
        }
    }

    private Optional<Setting<String>> flag(String... names) {
        return launches.stream()
                .flatMap(launch -> launch.value(names).map(value -> at(launch, value)).stream())
                .reduce((earlier, later) -> later);
    }

    private Optional<Setting<String>> inFiles(String... names) {
        return allInFiles(names).stream().reduce((earlier, later) -> later);
    }

    /** Returns the values of a key, which replace those of earlier files unless the key ends in {@code +}. */
    private List<Setting<String>> allInFiles(String... names) {
        List<Setting<String>> values = new ArrayList<>();
        files.forEach((file, settings) -> {
            for (String name : names) {
                settings.member(name).ifPresent(node -> {
                    values.clear();
                    values.addAll(scalars(file, node));
                });
                settings.member(name + "+").ifPresent(node -> values.addAll(scalars(file, node)));
            }
        });
        return values;
    }

    private static List<Setting<String>> scalars(HostPath file, Node value) {
        return (value instanceof Node.Sequence list ? list.items().stream() : Stream.of(value))
                .flatMap(node -> node instanceof Node.Scalar scalar && scalar.kind() != Node.Kind.NULL
                        ? Stream.of(new Setting<>(scalar.text(), Optional.of(file + ":" + node.line())))
                        : Stream.empty())
                .toList();
    }

    private Optional<String> variable(String suffix) {
        String name = usual.name().toUpperCase(Locale.ROOT) + "_" + suffix;
        return launches.stream()
                .map(launch -> launch.environment().getOrDefault(name, ""))
                .filter(value -> !value.isEmpty())
                .reduce((earlier, later) -> later);
    }

    private static Setting<String> at(Launch launch, String value) {
        return new Setting<>(value, Optional.of(launch.place()));
    }
}
