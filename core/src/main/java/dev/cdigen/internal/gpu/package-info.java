/** The GPUs that NVIDIA's kernel driver has, and their health, from {@code /proc}, {@code /sys} and the kernel's log. No GPU is opened. */
@NullMarked
package dev.cdigen.internal.gpu;

import org.jspecify.annotations.NullMarked;
