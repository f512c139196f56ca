/** {@code cdi runtime}: one engine's config. */
@NullMarked
package dev.cdigen.cli.runtime;

import org.jspecify.annotations.NullMarked;
