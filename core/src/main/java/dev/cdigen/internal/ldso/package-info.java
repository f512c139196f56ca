/** A model of ldconfig, ld.so and the hooks, which predicts what a container loads. */
@NullMarked
package dev.cdigen.internal.ldso;

import org.jspecify.annotations.NullMarked;
