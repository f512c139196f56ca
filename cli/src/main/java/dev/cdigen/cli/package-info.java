/** The {@code cdi} command: options in, one library call, a report out. */
@NullMarked
package dev.cdigen.cli;

import org.jspecify.annotations.NullMarked;
