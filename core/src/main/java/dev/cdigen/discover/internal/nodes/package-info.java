/** Devices that go beside a GPU, and need no library of the driver. */
@NullMarked
package dev.cdigen.discover.internal.nodes;

import org.jspecify.annotations.NullMarked;
