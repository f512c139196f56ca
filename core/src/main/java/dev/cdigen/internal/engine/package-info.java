/** A type for each container engine: detection, config, edits and restart. */
@NullMarked
package dev.cdigen.internal.engine;

import org.jspecify.annotations.NullMarked;
