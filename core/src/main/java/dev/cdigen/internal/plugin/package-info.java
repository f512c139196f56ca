/** The device plugin: which GPUs to offer a kubelet, and when to register. A {@code Transport} does the gRPC. */
@NullMarked
package dev.cdigen.internal.plugin;

import org.jspecify.annotations.NullMarked;
