/** Operations on collections that the JDK lacks. */
@NullMarked
package dev.cdigen.internal.collect;

import org.jspecify.annotations.NullMarked;
