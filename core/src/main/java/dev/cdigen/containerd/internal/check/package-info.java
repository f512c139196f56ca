/** What can be wrong with containerd's config. Not API. */
@NullMarked
package dev.cdigen.containerd.internal.check;

import org.jspecify.annotations.NullMarked;
