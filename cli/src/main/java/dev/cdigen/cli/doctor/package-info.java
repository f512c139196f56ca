/** {@code cdi doctor} and {@code cdi explain}. */
@NullMarked
package dev.cdigen.cli.doctor;

import org.jspecify.annotations.NullMarked;
