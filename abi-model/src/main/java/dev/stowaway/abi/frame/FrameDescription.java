package dev.stowaway.abi.frame;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.isa.Isa;
import java.util.Map;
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
    Optional<EncodedPointer> lsda) {
  /** Any function at its first instruction, as the calling convention alone describes it. */
  public static FrameDescription atEntry(Isa isa, long start, long size) {
    int pushed = isa.calls().linkRegister().isPresent() ? 0 : isa.wordSize();
    int column = isa.calls().linkRegister().orElse(isa.registers().programCounter());
    UnwindRow row =
        new UnwindRow(
            new AddressRange(start, start + 1),
            new CfaRule.RegisterOffset(isa.registers().stackPointer(), pushed),
            pushed == 0 ? Map.of() : Map.of(column, new RegisterRule.Offset(-pushed)),
            column,
            SigningKey.NONE,
            0);
    AddressRange function = new AddressRange(start, start + size);
    return new FrameDescription(function, row, false, Optional.empty(), Optional.empty());
  }

  /** A frame of which nothing is known but a row. */
  public static FrameDescription of(UnwindRow row) {
    return new FrameDescription(row.range(), row, false, Optional.empty(), Optional.empty());
  }

  public FrameDescription withRow(UnwindRow other) {
    return new FrameDescription(function, other, signalFrame, personality, lsda);
  }
}
