package dev.cdigen.kubernetes;

import dev.cdigen.document.Yaml;
import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The Kubernetes object through which a pod selects one of containerd's runtimes. */
public final class RuntimeClass {
    private static final Pattern LABEL = Pattern.compile("[a-z0-9]([-a-z0-9]*[a-z0-9])?");
    private static final int MAX_LABEL = 63;
    private static final int MAX_SUBDOMAIN = 253;

    private final String name;
    private final String handler;

    private RuntimeClass(String name, String handler) {
        this.name = name;
        this.handler = handler;
    }

    /**
     * Returns the class that selects the runtime {@code handler}, and has the same name.
     *
     * @throws CdiException if {@code handler} is not a DNS label
     */
    public static RuntimeClass forHandler(String handler) {
        if (handler.length() > MAX_LABEL || !LABEL.matcher(handler).matches()) {
            throw Code.OPTION_INVALID.refusal(
                    "runtime name",
                    "Kubernetes cannot select a runtime called \"" + handler + '"',
                    "use at most " + MAX_LABEL + " lower-case letters, digits and inner hyphens");
        }
        return new RuntimeClass(handler, handler);
    }

    /**
     * Returns this class under another name.
     *
     * @throws CdiException if {@code name} is not a DNS subdomain
     */
    public RuntimeClass withName(String name) {
        // Kubernetes limits the whole name, and not its parts.
        if (name.length() > MAX_SUBDOMAIN || !Stream.of(name.split("\\.", -1)).allMatch(LABEL.asMatchPredicate())) {
            throw Code.OPTION_INVALID.refusal(
                    "RuntimeClass name",
                    "Kubernetes does not accept the name \"" + name + '"',
                    "use at most " + MAX_SUBDOMAIN + " lower-case letters, digits, inner hyphens and dots");
        }
        return new RuntimeClass(name, handler);
    }

    /** Returns what a pod gives as its {@code runtimeClassName}. */
    public String name() {
        return name;
    }

    /** Returns the runtime's name in containerd's config. */
    public String handler() {
        return handler;
    }

    /** Returns the manifest, for {@code kubectl apply}. */
    public String toYaml() {
        return Yaml.write(yaml -> {
            yaml.writeStartObject();
            yaml.writeStringProperty("apiVersion", "node.k8s.io/v1");
            yaml.writeStringProperty("kind", "RuntimeClass");
            yaml.writeObjectPropertyStart("metadata");
            yaml.writeStringProperty("name", name);
            yaml.writeEndObject();
            yaml.writeStringProperty("handler", handler);
            yaml.writeEndObject();
        });
    }
}
