/** The directories that a host keeps for its specs: their names, their writing and their clearing. Not API. */
@NullMarked
package dev.cdigen.prepared.internal;

import org.jspecify.annotations.NullMarked;
