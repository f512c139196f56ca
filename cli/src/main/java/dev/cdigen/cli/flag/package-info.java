/**
 * Declares a command's options as typed fields, over picocli's programmatic model. Its annotations would cost a sixth
 * of a run in reflection.
 */
@NullMarked
package dev.cdigen.cli.flag;

import org.jspecify.annotations.NullMarked;
