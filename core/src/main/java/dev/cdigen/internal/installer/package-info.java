/** Puts cdigen's runtime on a host, in place of NVIDIA's programs or where there are none, and takes it away again. */
@NullMarked
package dev.cdigen.internal.installer;

import org.jspecify.annotations.NullMarked;
