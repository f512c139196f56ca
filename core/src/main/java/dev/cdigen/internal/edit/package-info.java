/** Every write to a file: atomic replacement, locks, transactions and undo. */
@NullMarked
package dev.cdigen.internal.edit;

import org.jspecify.annotations.NullMarked;
