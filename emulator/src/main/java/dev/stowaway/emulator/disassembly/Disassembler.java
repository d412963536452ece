package dev.stowaway.emulator.disassembly;

import dev.stowaway.abi.isa.Isa;
import java.util.List;

/** Turns machine code into text. An instance is for one thread at a time. */
public interface Disassembler extends AutoCloseable {
  static Disassembler of(Isa isa) {
    return switch (isa) {
      case ARM64 -> new Arm64Disassembler();
      case X86_64 -> new X64Disassembler();
      case ARM -> new ArmDisassembler(false);
      case CORTEX_M -> new ArmDisassembler(true);
    };
  }

  /**
   * Decodes code that lies at a code pointer, whose Thumb bit chooses the instruction set. The
   * lines cover every byte once, in order: what cannot be decoded becomes an {@code .inst} or
   * {@code .byte} line, and decoding goes on after it.
   */
  List<DisassemblyLine> disassemble(byte[] code, long address);

  @Override
  default void close() {}
}
