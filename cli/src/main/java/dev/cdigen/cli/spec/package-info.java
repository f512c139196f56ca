/** The commands that make, check, apply and change specs. */
@NullMarked
package dev.cdigen.cli.spec;

import org.jspecify.annotations.NullMarked;
