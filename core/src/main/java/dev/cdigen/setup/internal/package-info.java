/** The planning of a whole set-up, and what it remembers. Not API. */
@NullMarked
package dev.cdigen.setup.internal;

import org.jspecify.annotations.NullMarked;
