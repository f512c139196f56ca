package dev.cdigen.doctor;

import dev.cdigen.document.Json;
import dev.cdigen.document.Node;
import dev.cdigen.document.SyntaxException;
import dev.cdigen.document.Text;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.host.internal.HostPath;
import dev.cdigen.host.internal.Tree;
import dev.cdigen.registry.internal.Catalog;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.tomlj.Toml;
import org.tomlj.TomlParseResult;

/** Reads the CDI settings of Docker, podman and CRI-O from their system-wide files. */
final class OtherEngines {
    static final String DAEMON_JSON = "/etc/docker/daemon.json";
    private static final String CONTAINERS_CONF = "/etc/containers/containers.conf";
    private static final String CRIO_CONF = "/etc/crio/crio.conf";

    private final Survey survey;
    private final List<Finding> findings;

    OtherEngines(Survey survey, List<Finding> findings) {
        this.survey = survey;
        this.findings = findings;
    }

    /** Returns where the engine looks for specs; nothing if it reads none, or its config cannot be read. */
    Optional<Scan> scan(Engine engine) throws IOException {
        if (engine.newestVersion().isEmpty()) {
            return Optional.empty();
        }
        Tree tree = new Tree(survey.machine());
        return survey.attempt(() -> switch (engine.kind()) {
                    case DOCKER -> docker(engine, tree);
                    case PODMAN -> podman(engine, tree);
                    default -> toml(engine, tree, List.of(CRIO_CONF), "crio.runtime", Catalog.DEFAULT_DIRECTORIES);
                })
                .flatMap(scan -> scan);
    }

    private Optional<Scan> podman(Engine engine, Tree tree) throws IOException {
        if (!engine.isAtLeast("5.5.0")) {
            return Optional.of(Scan.of(
                    engine.toString(),
                    Catalog.DEFAULT_DIRECTORIES,
                    "cdi_spec_dirs in " + CONTAINERS_CONF + " (podman 5.5 or later)"));
        }
        // 5.5 began to honour the setting, whose default then lacked the second directory.
        List<String> usual = engine.isAtLeast("5.6.0") ? Catalog.DEFAULT_DIRECTORIES : List.of("/etc/cdi");
        return toml(engine, tree, List.of("/usr/share/containers/containers.conf", CONTAINERS_CONF), "engine", usual);
    }

    /** Reads the files in order and then the drop-ins of the last, each of which replaces the list. */
    private Optional<Scan> toml(Engine engine, Tree tree, List<String> files, String table, List<String> usual)
            throws IOException {
        String main = files.get(files.size() - 1);
        List<HostPath> all = new ArrayList<>(files.stream().map(HostPath::of).toList());
        all.addAll(tree.glob(HostPath.of(main + (engine.kind() == Engine.Kind.PODMAN ? ".d/*.conf" : ".d/*"))));
        String key = table + ".cdi_spec_dirs";
        Scan scan = Scan.of(engine.toString(), usual, key + " in " + main);
        for (HostPath file : all) {
            TomlParseResult settings =
                    Toml.parse(Text.withoutByteOrderMark(tree.text(file).orElse("")));
            if (settings.hasErrors()) {
                return malformed(
                        file + ":" + settings.errors().get(0).position().line());
            }
            if (settings.isArray(key)) {
                List<String> directories = settings.getArrayOrEmpty(key).toList().stream()
                        .map(Object::toString)
                        .toList();
                scan = Scan.of(engine.toString(), directories, key + " in " + file);
            }
        }
        return Optional.of(scan);
    }

    private Optional<Scan> docker(Engine engine, Tree tree) throws IOException {
        Node settings;
        try {
            settings = Json.parse(tree.text(HostPath.of(DAEMON_JSON))
                    .filter(text -> !text.isBlank())
                    .orElse("{}"));
        } catch (SyntaxException e) {
            return malformed(DAEMON_JSON + ":" + e.line());
        }
        Optional<Node> feature = settings.member("features").flatMap(features -> features.member("cdi"));
        boolean on = feature.map(value ->
                        value instanceof Node.Scalar scalar && scalar.text().equals("true"))
                .orElse(engine.isAtLeast("28.2.0"));
        if (!on) {
            findings.add(Code.DOCKER_CDI_OFF.at(
                    DAEMON_JSON + feature.map(value -> ":" + value.line()).orElse(""),
                    "CDI is off, so " + engine + " cannot give a container a CDI device",
                    "set \"features\": {\"cdi\": true} and restart Docker"));
        }
        List<String> directories = settings.member("cdi-spec-dirs").orElse(null) instanceof Node.Sequence list
                ? list.items().stream().flatMap(item -> item.string().stream()).toList()
                : Catalog.DEFAULT_DIRECTORIES;
        return Optional.of(Scan.of(engine.toString(), directories, "cdi-spec-dirs in " + DAEMON_JSON));
    }

    private Optional<Scan> malformed(String place) {
        findings.add(Code.CHECK_SKIPPED.at(
                place, "the file is malformed, so the engine's CDI settings were not checked", "correct this line"));
        return Optional.empty();
    }
}
