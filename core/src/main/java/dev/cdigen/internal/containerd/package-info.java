/** containerd's config across imports and releases: reading, editing and checking. */
@NullMarked
package dev.cdigen.internal.containerd;

import org.jspecify.annotations.NullMarked;
