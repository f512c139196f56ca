/** The container engines, one type each, and what they share. Not API. */
@NullMarked
package dev.cdigen.engine.internal;

import org.jspecify.annotations.NullMarked;
