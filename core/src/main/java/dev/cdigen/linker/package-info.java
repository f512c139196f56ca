/** A model of {@code ldconfig} and {@code ld.so}: what a spec does to the libraries in a container. */
@NullMarked
package dev.cdigen.linker;

import org.jspecify.annotations.NullMarked;
