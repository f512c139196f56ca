/** Discovery, a loader and the generator, run in a row. Not API. */
@NullMarked
package dev.cdigen.pipeline.internal;

import org.jspecify.annotations.NullMarked;
