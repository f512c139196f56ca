/** TOML files whose keys know their line, and edits that keep every other byte. Not API. */
@NullMarked
package dev.cdigen.document.toml;

import org.jspecify.annotations.NullMarked;
