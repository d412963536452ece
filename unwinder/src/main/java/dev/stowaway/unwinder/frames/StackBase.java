package dev.stowaway.unwinder.frames;

import dev.stowaway.abi.elf.MappedElf;
import dev.stowaway.abi.guest.CodeMap;
import dev.stowaway.abi.guest.MemoryReader;
import dev.stowaway.abi.guest.Symbol;
import dev.stowaway.abi.isa.Arm;
import dev.stowaway.abi.isa.Isa;
import java.util.Map;
import java.util.Set;

/**
 * Tells the base of a stack from a frame that only lacks an unwind entry. DWARF can mark a base,
 * but EHABI says "cantunwind" of both.
 */
final class StackBase {
  /** Where glibc, newlib and the usual start-up files begin a program or a thread. */
  private static final Set<String> FUNCTIONS =
      Set.of("_start", "_mainCRTStartup", "Reset_Handler", "start_thread", "clone", "__clone");

  /** The first instruction of glibc's __startcontext, which its shared library does not name. */
  private static final Map<Isa, Long> FIBER_TRAMPOLINE =
      Map.of(Isa.ARM, 0xe1b00004L); // movs r0, r4

  private StackBase() {}

  static boolean isAt(Isa isa, MemoryReader memory, CodeMap code, long pc, long resume) {
    long target = isa.instructionAddress(resume);
    return (isa == Isa.CORTEX_M && resume == Arm.EXC_RETURN)
        || (isFunctionStart(code, target) && !followsCall(isa, memory, code, resume))
        || code.symbolAt(pc).filter(symbol -> begins(code, symbol)).isPresent()
        || (code.isText(target)
            && Long.valueOf(memory.read(target, Integer.BYTES)).equals(FIBER_TRAMPOLINE.get(isa)));
  }

  private static boolean begins(CodeMap code, Symbol function) {
    return FUNCTIONS.contains(function.name())
        || (code.objectAt(function.address()).orElse(null) instanceof MappedElf elf
            && function.pointer() == elf.image().entry() + elf.bias());
  }

  /** makecontext, like an RTOS, fakes a return to a function's first byte, with no call before. */
  private static boolean isFunctionStart(CodeMap code, long address) {
    return code.describe(address)
        .filter(entry -> entry.row().range().start() == address)
        .isPresent();
  }

  /**
   * A function may end with a call that never returns. On 32-bit ARM the next one follows at once.
   */
  private static boolean followsCall(Isa isa, MemoryReader memory, CodeMap code, long resume) {
    long call = isa.instructionAddress(resume) - Integer.BYTES;
    if (isa.modeBits() == 0 || !code.isText(call)) {
      return false;
    }
    long instruction = memory.read(call, Integer.BYTES);
    return (resume & isa.modeBits()) != 0
        ? (instruction & 0xc000_f800L) == 0xc000_f000L // Thumb bl or blx
        : instruction >>> 24 == 0xeb || instruction >>> 25 == 0x7d; // ARM bl or blx
  }
}
