package dev.cdigen.internal.spec;

import dev.cdigen.internal.text.Node;
import dev.cdigen.internal.text.Quoted;
import dev.cdigen.spec.CdiVersion;
import dev.cdigen.spec.ContainerEdits;
import dev.cdigen.spec.Device;
import dev.cdigen.spec.Spec;
import java.util.Arrays;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Turns a document into a spec. It reads on past a broken part, so that every problem is found in one run. */
final class SpecReader {
    private static final List<String> SPEC = List.of("cdiVersion", "kind", "annotations", "devices", "containerEdits");
    private static final List<String> DEVICE = List.of("name", "annotations", "containerEdits");
    /** Replaces an invalid kind, so that the rest of the spec is still checked. */
    private static final String PLACEHOLDER_KIND = "vendor/class";

    private final Problems problems;
    private final IdentityHashMap<Object, Integer> lines;
    private final EditsReader editsReader;
    private final Set<String> deviceNames = new HashSet<>();

    SpecReader(Problems problems, IdentityHashMap<Object, Integer> lines) {
        this.problems = problems;
        this.lines = lines;
        this.editsReader = new EditsReader(problems, lines);
    }

    /** Returns the spec if engines would load it. */
    Optional<Spec> read(Node document) {
        GoStruct fields = new GoStruct(document, "the spec", SPEC, problems);
        Optional<CdiVersion> version = fields.required("cdiVersion", SpecReader::requireVersion);
        Spec.Builder spec = Spec.builder(
                        fields.required("kind", Rules::requireKind).orElse(PLACEHOLDER_KIND))
                .annotations(fields.stringMap("annotations"))
                .edits(editsReader.read(fields));
        List<Device> devices = devices(fields, document);
        if (devices.isEmpty() || version.isEmpty()) {
            return Optional.empty();
        }
        devices.forEach(spec::addDevice);
        Node versionNode = fields.placeOf("cdiVersion");
        lines.put(version.get(), versionNode.line());
        return problems.attempt(versionNode, spec.version(version.get())::build)
                .filter(built -> problems.errors() == 0);
    }

    private List<Device> devices(GoStruct spec, Node document) {
        int errors = problems.errors();
        List<Node> items = spec.items("devices");
        if (items.isEmpty() && errors == problems.errors() && (errors == 0 || document instanceof Node.Mapping)) {
            problems.invalid(spec.placeOf("devices"), "the spec has no devices", "add one, or remove the file");
        }
        return items.stream().flatMap(item -> device(item).stream()).toList();
    }

    private Optional<Device> device(Node node) {
        int errors = problems.errors();
        GoStruct fields = new GoStruct(node, "a device", DEVICE, problems);
        Optional<String> name = fields.required("name", this::requireNewName);
        Map<String, String> annotations = fields.stringMap("annotations");
        ContainerEdits edits = editsReader.read(fields);
        // Edits that are empty only because they are broken have been reported already.
        if (name.isEmpty() || (edits.isEmpty() && problems.errors() > errors)) {
            return Optional.empty();
        }
        Node place = fields.placeOf("name");
        Optional<Device> device =
                problems.attempt(place, () -> Device.of(name.get(), edits).withAnnotations(annotations));
        device.ifPresent(value -> lines.put(value, place.line()));
        return device;
    }

    private String requireNewName(String name) {
        if (!deviceNames.add(Rules.requireDeviceName(name))) {
            throw Rules.repeatedDevice(name);
        }
        return name;
    }

    private static CdiVersion requireVersion(String text) {
        return CdiVersion.parse(text)
                .orElseThrow(() -> new InvalidValueException(
                        "unknown cdiVersion " + Quoted.of(text),
                        Arrays.stream(CdiVersion.values())
                                .filter(version -> version.compareTo(CdiVersion.V0_3_0) >= 0)
                                .map(CdiVersion::toString)
                                .collect(Collectors.joining(", ", "use one of ", ""))));
    }
}
