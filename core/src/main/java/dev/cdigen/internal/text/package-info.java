/** JSON, YAML and TOML as values that know their line, and edits that keep every other byte. */
@NullMarked
package dev.cdigen.internal.text;

import org.jspecify.annotations.NullMarked;
