/** Collects and rewords findings. */
@NullMarked
package dev.cdigen.internal.finding;

import org.jspecify.annotations.NullMarked;
