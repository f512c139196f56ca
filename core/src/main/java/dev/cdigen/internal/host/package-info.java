/** A read-only machine: local, under a directory, or a snapshot. */
@NullMarked
package dev.cdigen.internal.host;

import org.jspecify.annotations.NullMarked;
