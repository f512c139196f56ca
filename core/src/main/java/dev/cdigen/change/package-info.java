/** Planned writes, which can be inspected before they are applied. */
@NullMarked
package dev.cdigen.change;

import org.jspecify.annotations.NullMarked;
