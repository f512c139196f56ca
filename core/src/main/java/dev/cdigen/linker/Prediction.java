package dev.cdigen.linker;

import dev.cdigen.finding.Finding;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What a program in an image gets when it asks for a library by name, without a spec and with it. */
public final class Prediction {
    private final Map<String, Library> before;
    private final Map<String, Library> after;
    private final List<Finding> findings;

    Prediction(Map<String, Library> before, Map<String, Library> after, List<Finding> findings) {
        this.before = Collections.unmodifiableMap(new TreeMap<>(before));
        this.after = Collections.unmodifiableMap(new TreeMap<>(after));
        this.findings = List.copyOf(findings);
    }

    /** Returns each name that resolves in the plain image, sorted. An image without a loader has none. */
    public Map<String, Library> before() {
        return before;
    }

    /** Returns each name that resolves once the spec is applied, sorted; none if the container will not start. */
    public Map<String, Library> after() {
        return after;
    }

    /** Returns what goes wrong in this image, with the cause of each problem. It is empty if the spec works. */
    public List<Finding> findings() {
        return findings;
    }
}
