/** {@code cdi kubernetes}: the device plugin's command, manifests and the node bundle. */
@NullMarked
package dev.cdigen.cli.kubernetes;

import org.jspecify.annotations.NullMarked;
