/** Hosts with the desktop or data-centre driver. */
@NullMarked
package dev.cdigen.discover.internal.nvml;

import org.jspecify.annotations.NullMarked;
