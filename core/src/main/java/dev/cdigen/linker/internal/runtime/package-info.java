/** What a runtime and its hooks do to those files before the first program starts. Not API. */
@NullMarked
package dev.cdigen.linker.internal.runtime;

import org.jspecify.annotations.NullMarked;
