/** Reads and edits containerd's config. Start at {@link dev.cdigen.containerd.Containerd}. */
@NullMarked
package dev.cdigen.containerd;

import org.jspecify.annotations.NullMarked;
