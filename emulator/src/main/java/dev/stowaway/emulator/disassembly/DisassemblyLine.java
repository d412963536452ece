package dev.stowaway.emulator.disassembly;

import java.util.OptionalLong;

/**
 * One line of disassembly.
 *
 * @param length its size in bytes
 * @param text the mnemonic, one space, and the operands
 * @param target where it goes, if it is a direct branch or call
 */
public record DisassemblyLine(long address, int length, String text, OptionalLong target) {
  static DisassemblyLine undecodedByte(long address, byte value) {
    return new DisassemblyLine(address, 1, ".byte 0x%02x".formatted(value), OptionalLong.empty());
  }
}
