/** Where doctor comes in to check containerd's config. Not API. */
@NullMarked
package dev.cdigen.containerd.internal;

import org.jspecify.annotations.NullMarked;
