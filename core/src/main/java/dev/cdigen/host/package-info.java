/** The machine that is read: this one, one under a directory, or a snapshot. */
@NullMarked
package dev.cdigen.host;

import org.jspecify.annotations.NullMarked;
