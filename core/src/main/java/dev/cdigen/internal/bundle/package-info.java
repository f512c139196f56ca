/** The tar archive that gives a kind node the driver: what goes in, where it lands in the node, and how it is written. */
@NullMarked
package dev.cdigen.internal.bundle;

import org.jspecify.annotations.NullMarked;
