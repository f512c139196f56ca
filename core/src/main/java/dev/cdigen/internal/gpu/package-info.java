/** The GPUs that NVIDIA's kernel driver has, and their health, from {@code /proc} and {@code /sys}. No GPU is opened. */
@NullMarked
package dev.cdigen.internal.gpu;

import org.jspecify.annotations.NullMarked;
