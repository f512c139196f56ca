package dev.cdigen.internal.discover;

import dev.cdigen.discover.Mode;
import dev.cdigen.internal.finding.Findings;
import java.io.IOException;

/** A kind of host, or of device. It keeps no state, and is registered in {@code Sources}. */
interface Source {
    /** Returns the mode that asks for this source. */
    Mode mode();

    /** Returns the kind of its spec, unless the user names another. Specs that one host may have together differ in it. */
    default Kind kind() {
        return Kind.GPU;
    }

    /** Returns whether the host is of this kind, or has such devices. */
    boolean appliesTo(HostView host) throws IOException;

    /**
     * Returns this source's part of the inventory. It may be asked of a host that it does not apply to, and must then
     * report what is missing.
     *
     * @param findings takes the problems after which reading can go on; any other is thrown
     */
    InventoryPart read(HostView host, Findings findings) throws IOException;
}
