/** How a spec is shaped, and the result. */
@NullMarked
package dev.cdigen.generate;

import org.jspecify.annotations.NullMarked;
