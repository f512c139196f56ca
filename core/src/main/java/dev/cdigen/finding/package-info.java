/** Problems as data, and the one exception for bad input. */
@NullMarked
package dev.cdigen.finding;

import org.jspecify.annotations.NullMarked;
