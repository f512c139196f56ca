/** What a device plugin offers a node's kubelet. The protocol itself is left to the caller. */
@NullMarked
package dev.cdigen.kubelet;

import org.jspecify.annotations.NullMarked;
