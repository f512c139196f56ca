/** Base runtime specs, which give every container of one runtime a CDI device's edits. Not API. */
@NullMarked
package dev.cdigen.containerd.internal.base;

import org.jspecify.annotations.NullMarked;
