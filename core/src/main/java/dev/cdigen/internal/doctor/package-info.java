/** The doctor's checks, one class each. */
@NullMarked
package dev.cdigen.internal.doctor;

import org.jspecify.annotations.NullMarked;
