/** What a host holds of its set-up: the setup record, and the operator's defaults file. */
@NullMarked
package dev.cdigen.internal.state;

import org.jspecify.annotations.NullMarked;
