/** WSL2, where the driver is Windows's. */
@NullMarked
package dev.cdigen.discover.internal.wsl;

import org.jspecify.annotations.NullMarked;
