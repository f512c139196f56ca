/** {@code cdi setup} and {@code cdi refresh}. */
@NullMarked
package dev.cdigen.cli.setup;

import org.jspecify.annotations.NullMarked;
