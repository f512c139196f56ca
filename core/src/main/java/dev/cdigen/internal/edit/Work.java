package dev.cdigen.internal.edit;

import java.io.IOException;

/**
 * What is done under a lock, or under the watch of {@link OrderlyStop}.
 *
 * @param <T> its result
 */
public interface Work<T> {
    T run() throws IOException;
}
