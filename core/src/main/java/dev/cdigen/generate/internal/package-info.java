/** From an inventory and options to a spec, with no I/O. Not API. */
@NullMarked
package dev.cdigen.generate.internal;

import org.jspecify.annotations.NullMarked;
