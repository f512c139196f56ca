/** What a source is, the view of a host that it is given, and the part of an inventory that it returns. */
@NullMarked
package dev.cdigen.discover.internal.source;

import org.jspecify.annotations.NullMarked;
