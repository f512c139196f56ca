/** The device plugin's side of the kubelet's protocol. Only this package uses gRPC, and only one command loads it. */
@NullMarked
package dev.cdigen.cli.plugin;

import org.jspecify.annotations.NullMarked;
