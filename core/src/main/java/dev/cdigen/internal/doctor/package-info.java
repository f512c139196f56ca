/** Checks, one to a question. */
@NullMarked
package dev.cdigen.internal.doctor;

import org.jspecify.annotations.NullMarked;
