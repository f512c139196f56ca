/** The table of options, and the values that every options class keeps. */
@NullMarked
package dev.cdigen.internal.option;

import org.jspecify.annotations.NullMarked;
