/** The way in: {@link dev.cdigen.Cdi}. */
@NullMarked
package dev.cdigen;

import org.jspecify.annotations.NullMarked;
