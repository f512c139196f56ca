/** Where to look for a host's driver and GPUs, and which parts to take. */
@NullMarked
package dev.cdigen.discover;

import org.jspecify.annotations.NullMarked;
