/** Plans edits to containerd's config, and their undoing. Not API. */
@NullMarked
package dev.cdigen.containerd.internal.edit;

import org.jspecify.annotations.NullMarked;
