/** One transaction for any set of files: lock, write, journal, roll back and undo. Not API. */
@NullMarked
package dev.cdigen.change.internal;

import org.jspecify.annotations.NullMarked;
