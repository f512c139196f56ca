/** From a host to an {@link dev.cdigen.discover.internal.Inventory}: all the reading that a spec needs. Not API. */
@NullMarked
package dev.cdigen.discover.internal;

import org.jspecify.annotations.NullMarked;
