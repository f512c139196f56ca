/** How the library makes findings. Not API. */
@NullMarked
package dev.cdigen.finding.internal;

import org.jspecify.annotations.NullMarked;
