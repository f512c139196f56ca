package dev.cdigen.internal.plugin;

/**
 * The kubelet's engine, as it describes itself over CRI. Its config file may have been edited since it started.
 *
 * @param name such as {@code containerd} or {@code cri-o}
 * @param config the JSON of its settings; empty if it gives none
 */
public record RunningEngine(String name, String version, String config) {}
