/** Turns an inventory into a spec, and keeps the directories that the spec mounts. */
@NullMarked
package dev.cdigen.internal.generate;

import org.jspecify.annotations.NullMarked;
