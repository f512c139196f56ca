/** A container's files, as an image and a spec's mounts make them. Not API. */
@NullMarked
package dev.cdigen.linker.internal.files;

import org.jspecify.annotations.NullMarked;
