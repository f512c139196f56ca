/** The program that stands in for NVIDIA's runtime and hooks, and the table of edits that it reads. */
@NullMarked
package dev.cdigen.internal.runtime;

import org.jspecify.annotations.NullMarked;
