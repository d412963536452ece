package dev.stowaway.unwinder.inference;

import dev.stowaway.abi.isa.Isa;
import dev.stowaway.abi.memory.MemoryReader;
import java.util.List;

/** Follows what one instruction set does to integer registers, to the stack and to control. */
interface InstructionDecoder {
  static InstructionDecoder of(Isa isa, MemoryReader code) {
    return switch (isa) {
      case ARM64 -> new Arm64Decoder(code);
      case X86_64 -> new X64Decoder(code);
      case ARM, CORTEX_M -> new ArmDecoder(code);
    };
  }

  /** Applies the path's next instruction to it, but neither moves on nor enters a call. */
  Flow execute(PathState path);

  /** The lengths that a call can have, if it returns to this code pointer. */
  List<Integer> callLengths(long returnAddress);
}
