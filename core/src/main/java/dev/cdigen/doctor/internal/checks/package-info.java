/** The doctor's checks, one question to a file. Not API. */
@NullMarked
package dev.cdigen.doctor.internal.checks;

import org.jspecify.annotations.NullMarked;
