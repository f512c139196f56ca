/** The findings that follow from the model. Not API. */
@NullMarked
package dev.cdigen.linker.internal.verdict;

import org.jspecify.annotations.NullMarked;
