/** What is known of NVIDIA's container toolkit on a host. Not API. */
@NullMarked
package dev.cdigen.toolkit.internal;

import org.jspecify.annotations.NullMarked;
