/** Read-only access to a machine's files. Not API. */
@NullMarked
package dev.cdigen.host.internal;

import org.jspecify.annotations.NullMarked;
