/** Library names, ld.so.conf and the library cache's format. */
@NullMarked
package dev.cdigen.internal.elf;

import org.jspecify.annotations.NullMarked;
