/** Reads spec directories as engines do, and applies their devices to an OCI config. */
@NullMarked
package dev.cdigen.internal.oci;

import org.jspecify.annotations.NullMarked;
