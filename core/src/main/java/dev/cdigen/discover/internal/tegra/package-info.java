/** Jetsons, which name their driver's files in lists. */
@NullMarked
package dev.cdigen.discover.internal.tegra;

import org.jspecify.annotations.NullMarked;
