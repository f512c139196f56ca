/** Setup, refresh and undo, each as one transaction. */
@NullMarked
package dev.cdigen.internal.setup;

import org.jspecify.annotations.NullMarked;
