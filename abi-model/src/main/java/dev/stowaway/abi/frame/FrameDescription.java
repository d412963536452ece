package dev.stowaway.abi.frame;

import dev.stowaway.abi.AddressRange;
import java.util.Optional;

/**
 * All that the unwind tables say about one instruction, whatever their format.
 *
 * @param function the code that the table entry covers
 * @param signalFrame whether the caller was interrupted, so that its PC is not a return address
 */
public record FrameDescription(
    AddressRange function,
    UnwindRow row,
    boolean signalFrame,
    Optional<EncodedPointer> personality,
    Optional<EncodedPointer> lsda) {}
