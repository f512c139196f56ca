package dev.cdigen.internal.runtime;

/**
 * How the runtime treats pods.
 *
 * @param served whether a copy that is called as {@code runc} heeds a pod's variables, which it otherwise ignores
 * @param trusted whether every pod gets the GPUs that it names, whatever the kubelet allocated
 */
public record PodPolicy(boolean served, boolean trusted) {}
