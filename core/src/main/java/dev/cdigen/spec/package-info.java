/** Container Device Interface specs as immutable values, and as JSON or YAML. */
@NullMarked
package dev.cdigen.spec;

import org.jspecify.annotations.NullMarked;
