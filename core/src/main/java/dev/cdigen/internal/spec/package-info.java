/** Reads and validates CDI specs as engines do. */
@NullMarked
package dev.cdigen.internal.spec;

import org.jspecify.annotations.NullMarked;
