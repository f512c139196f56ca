/** Recording a host's answers, and answering from the record. */
@NullMarked
package dev.cdigen.host.internal.snapshot;

import org.jspecify.annotations.NullMarked;
