/** Answering from real files and programs: the only code that touches the machine it reads. */
@NullMarked
package dev.cdigen.host.internal.local;

import org.jspecify.annotations.NullMarked;
