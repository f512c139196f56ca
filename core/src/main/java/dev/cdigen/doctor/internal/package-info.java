/** What the doctor learns about a host, once, for its checks to question. Not API. */
@NullMarked
package dev.cdigen.doctor.internal;

import org.jspecify.annotations.NullMarked;
