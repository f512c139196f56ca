/** The ways in which programs in a container find the driver's libraries, one type each. Not API. */
@NullMarked
package dev.cdigen.generate.internal.loader;

import org.jspecify.annotations.NullMarked;
