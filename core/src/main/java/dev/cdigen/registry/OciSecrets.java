package dev.cdigen.registry;

import dev.cdigen.internal.text.Json;
import dev.cdigen.internal.text.Node;
import dev.cdigen.internal.text.SyntaxException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Hides from a diff whatever in an OCI config may be a credential, but not what the devices add to it. */
final class OciSecrets implements UnaryOperator<String> {
    private static final Set<String> FREE_TEXT = Set.of("annotations", "args", "commandLine", "env");
    private static final String HIDDEN = "(hidden)";

    private final Set<String> added = new HashSet<>();

    OciSecrets(Node original, Node edited) {
        strings(edited).forEach(added::add);
        strings(original).forEach(added::remove);
    }

    @Override
    public String apply(String config) {
        try {
            return config.isEmpty() ? config : Json.text(masked(Json.parse(config), "", false));
        } catch (SyntaxException e) {
            return HIDDEN + "\n";
        }
    }

    private Node masked(Node node, String key, boolean inFreeText) {
        if (node instanceof Node.Mapping object) {
            Map<String, Node> members = new LinkedHashMap<>();
            object.members()
                    .forEach((name, value) ->
                            members.put(name, masked(value, name, inFreeText || FREE_TEXT.contains(name))));
            return new Node.Mapping(object.line(), members);
        }
        if (node instanceof Node.Sequence list) {
            return OciValues.list(list.items().stream()
                    .map(item -> masked(item, key, inFreeText))
                    .toList());
        }
        // Elsewhere a credential looks like the mount option password=x, or the source //user:x@server.
        return node.string()
                .filter(text -> !added.contains(text) && (inFreeText || text.contains("=") || text.contains("@")))
                .map(text -> OciValues.string(
                        key.equals("env") ? text.substring(0, text.indexOf('=') + 1) + HIDDEN : HIDDEN))
                .orElse(node);
    }

    private static Stream<String> strings(Node node) {
        if (node instanceof Node.Mapping object) {
            return object.members().values().stream().flatMap(OciSecrets::strings);
        }
        return node instanceof Node.Sequence list
                ? list.items().stream().flatMap(OciSecrets::strings)
                : node.string().stream();
    }
}
