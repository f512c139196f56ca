/** The files and names of the dynamic loader that other topics need. Not API. */
@NullMarked
package dev.cdigen.linker.internal;

import org.jspecify.annotations.NullMarked;
