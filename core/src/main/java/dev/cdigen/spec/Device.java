package dev.cdigen.spec;

import dev.cdigen.internal.spec.InvalidValueException;
import dev.cdigen.internal.spec.Rules;
import dev.cdigen.internal.text.Quoted;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What a container gets when it asks for {@code kind=name}, on top of the spec's own edits. */
public final class Device extends Value {
    private final String name;
    private final ContainerEdits edits;
    private final Map<String, String> annotations;

    private Device(String name, ContainerEdits edits, Map<String, String> annotations) {
        super("name edits annotations");
        this.name = Rules.requireDeviceName(name);
        if (edits.isEmpty()) {
            throw new InvalidValueException(
                    "the device " + Quoted.of(name) + " has no containerEdits",
                    "give it a device node, a mount or an environment entry");
        }
        this.edits = edits;
        this.annotations = Collections.unmodifiableMap(new TreeMap<>(annotations));
    }

    /**
     * Returns a device. A name that starts with a digit needs CDI 0.5.0.
     *
     * @throws IllegalArgumentException if the name is invalid or the edits are empty
     */
    public static Device of(String name, ContainerEdits edits) {
        return new Device(name, edits, Map.of());
    }

    /** Returns a copy with these annotations, which do not reach the container. They need CDI 0.6.0. */
    public Device withAnnotations(Map<String, String> annotations) {
        return new Device(name, edits, annotations);
    }

    public String name() {
        return name;
    }

    public ContainerEdits edits() {
        return edits;
    }

    /** Returns the annotations, sorted by key. */
    public Map<String, String> annotations() {
        return annotations;
    }

    @Override
    List<?> fields() {
        return Arrays.asList(name, edits, annotations);
    }
}
