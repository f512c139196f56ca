/** Spec directories as container engines see them, and their devices applied to an OCI config. */
@NullMarked
package dev.cdigen.registry;

import org.jspecify.annotations.NullMarked;
