/** containerd's settings as text, for systems that generate its config. Not API. */
@NullMarked
package dev.cdigen.containerd.internal.print;

import org.jspecify.annotations.NullMarked;
