/** How the edits to any engine's files are gathered, recorded and taken back. Not API. */
@NullMarked
package dev.cdigen.engine.internal.edit;

import org.jspecify.annotations.NullMarked;
