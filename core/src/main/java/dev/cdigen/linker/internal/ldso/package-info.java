/** How a program's dynamic loader finds libraries. Not API. */
@NullMarked
package dev.cdigen.linker.internal.ldso;

import org.jspecify.annotations.NullMarked;
