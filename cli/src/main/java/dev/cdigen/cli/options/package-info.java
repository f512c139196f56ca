/** Groups of flags that several commands share, each read into the library's options. */
@NullMarked
package dev.cdigen.cli.options;

import org.jspecify.annotations.NullMarked;
