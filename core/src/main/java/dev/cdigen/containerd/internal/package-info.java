/** What each containerd release makes of a config, and the checks built on that. Not API. */
@NullMarked
package dev.cdigen.containerd.internal;

import org.jspecify.annotations.NullMarked;
