/** The settings that each of containerd's releases takes from a config and its imports. Not API. */
@NullMarked
package dev.cdigen.containerd.internal.read;

import org.jspecify.annotations.NullMarked;
