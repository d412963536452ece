package dev.stowaway.abi.ehabi;

import dev.stowaway.abi.AddressRange;
import java.util.List;

/**
 * An entry of .ARM.exidx, together with its part of .ARM.extab.
 *
 * @param code reaches to the next entry. Linkers merge equal neighbours, so it may be many
 *     functions
 */
public record IndexEntry(AddressRange code, Model model, List<Opcode> opcodes) {
  /** Which personality routine the entry has. */
  public sealed interface Model {}

  /** EXIDX_CANTUNWIND: none, and no instructions. */
  public record CantUnwind() implements Model {}

  /** One of Arm's own, {@code __aeabi_unwind_cpp_pr0} to {@code pr2}, which here only unwind. */
  public record Compact(int index) implements Model {}

  /** A routine by its address. GNU's keep their LSDA after the instructions. */
  public record Generic(long personality, long lsda) implements Model {}
}
