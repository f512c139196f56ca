/** What other topics need to know about specs. Not API. */
@NullMarked
package dev.cdigen.spec.internal;

import org.jspecify.annotations.NullMarked;
