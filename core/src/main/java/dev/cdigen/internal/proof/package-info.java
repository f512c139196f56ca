/** The proof: real containers that initialise CUDA, one for each engine and each way of asking it for GPUs. */
@NullMarked
package dev.cdigen.internal.proof;

import org.jspecify.annotations.NullMarked;
