/** Gathering a driver's files, with the links, dependencies and manifests that they need, on any kind of host. */
@NullMarked
package dev.cdigen.discover.internal.files;

import org.jspecify.annotations.NullMarked;
