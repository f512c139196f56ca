/** Spec directories as engines read them. */
@NullMarked
package dev.cdigen.internal.oci;

import org.jspecify.annotations.NullMarked;
