/** How files are replaced, deleted and locked. Not API. */
@NullMarked
package dev.cdigen.change.internal;

import org.jspecify.annotations.NullMarked;
