/** From a bare driver to a GPU container, in one step that can be undone. */
@NullMarked
package dev.cdigen.setup;

import org.jspecify.annotations.NullMarked;
