/** A source for each kind of host or device, giving an inventory of nodes, files and links. */
@NullMarked
package dev.cdigen.internal.discover;

import org.jspecify.annotations.NullMarked;
