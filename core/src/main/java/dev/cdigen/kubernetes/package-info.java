/** Manifests and files for Kubernetes nodes. */
@NullMarked
package dev.cdigen.kubernetes;

import org.jspecify.annotations.NullMarked;
