/** Container engines: which of them a host has, their CDI settings, and reversible edits to those. */
@NullMarked
package dev.cdigen.engine;

import org.jspecify.annotations.NullMarked;
