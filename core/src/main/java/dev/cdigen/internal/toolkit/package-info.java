/** What is known of NVIDIA's toolkit on a host. */
@NullMarked
package dev.cdigen.internal.toolkit;

import org.jspecify.annotations.NullMarked;
