/** Text, JSON and YAML as values that know their line. Not API. */
@NullMarked
package dev.cdigen.document;

import org.jspecify.annotations.NullMarked;
