/** Why a container does not, or will not, get its GPU. */
@NullMarked
package dev.cdigen.doctor;

import org.jspecify.annotations.NullMarked;
