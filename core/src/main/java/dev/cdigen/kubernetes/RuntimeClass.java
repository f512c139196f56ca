package dev.cdigen.kubernetes;

import dev.cdigen.finding.CdiException;
import dev.cdigen.internal.containerd.RuntimeClassYaml;

/** The Kubernetes object through which a pod selects one of containerd's runtimes. */
public final class RuntimeClass {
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
        ObjectNames.requireDnsLabel("runtime name", handler);
        return new RuntimeClass(handler, handler);
    }

    /**
     * Returns this class under another name.
     *
     * @throws CdiException if {@code name} is not a DNS subdomain
     */
    public RuntimeClass withName(String name) {
        return new RuntimeClass(ObjectNames.requireSubdomain("RuntimeClass name", name), handler);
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
        return RuntimeClassYaml.of(name, handler);
    }
}
