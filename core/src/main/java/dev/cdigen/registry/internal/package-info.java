/** What other topics need to know about spec directories. Not API. */
@NullMarked
package dev.cdigen.registry.internal;

import org.jspecify.annotations.NullMarked;
