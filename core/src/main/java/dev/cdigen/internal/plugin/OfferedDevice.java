package dev.cdigen.internal.plugin;

import java.util.OptionalInt;

/**
 * One device as the kubelet counts them: a GPU, a MIG device, or one replica of either.
 *
 * @param id its name in the spec; for a replica, followed by {@code ::} and a number
 * @param cdiName the qualified name that the engine resolves
 */
public record OfferedDevice(String id, String cdiName, boolean healthy, OptionalInt numaNode) {}
