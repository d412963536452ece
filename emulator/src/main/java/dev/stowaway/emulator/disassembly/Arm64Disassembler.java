package dev.stowaway.emulator.disassembly;

import static java.util.Map.entry;

import capstone.Capstone;
import dev.stowaway.abi.StowawayException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/** Disassembles A64 with Capstone 4. */
final class Arm64Disassembler implements Disassembler {
  private static final int LENGTH = Integer.BYTES;

  /** Capstone 4 predates these: it prints the hints by number and cannot decode the returns. */
  private static final Map<Integer, String> NEWER_INSTRUCTIONS =
      Map.ofEntries(
          entry(hint(6), "dgh"),
          entry(hint(7), "xpaclri"),
          entry(hint(8), "pacia1716"),
          entry(hint(10), "pacib1716"),
          entry(hint(12), "autia1716"),
          entry(hint(14), "autib1716"),
          entry(hint(16), "esb"),
          entry(hint(17), "psb csync"),
          entry(hint(18), "tsb csync"),
          entry(hint(20), "csdb"),
          entry(hint(24), "paciaz"),
          entry(hint(25), "paciasp"),
          entry(hint(26), "pacibz"),
          entry(hint(27), "pacibsp"),
          entry(hint(28), "autiaz"),
          entry(hint(29), "autiasp"),
          entry(hint(30), "autibz"),
          entry(hint(31), "autibsp"),
          entry(hint(32), "bti"),
          entry(hint(34), "bti c"),
          entry(hint(36), "bti j"),
          entry(hint(38), "bti jc"),
          entry(0xd65f0bff, "retaa"),
          entry(0xd65f0fff, "retab"));

  /** A branch encoding, and the signed field that counts instructions from it to its target. */
  private record Branch(int mask, int opcode, int lowestBit, int width) {
    long distance(int word) {
      int instructions = word << (Integer.SIZE - lowestBit - width) >> (Integer.SIZE - width);
      return (long) instructions * LENGTH;
    }
  }

  private static final List<Branch> BRANCHES =
      List.of(
          new Branch(0x7c000000, 0x14000000, 0, 26), // b, bl
          new Branch(0xff000000, 0x54000000, 5, 19), // b.cond
          new Branch(0x7e000000, 0x34000000, 5, 19), // cbz, cbnz
          new Branch(0x7e000000, 0x36000000, 5, 14)); // tbz, tbnz

  private final Capstone capstone;

  Arm64Disassembler() {
    capstone = open(Capstone.CS_ARCH_ARM64, Capstone.CS_MODE_LITTLE_ENDIAN);
  }

  static Capstone open(int architecture, int mode) {
    try {
      return new Capstone(architecture, mode);
    } catch (LinkageError e) {
      throw new StowawayException(
          "cannot load the bundled Capstone library; use Linux, macOS or Windows, with a cache folder that allows executables",
          e);
    }
  }

  @Override
  public List<DisassemblyLine> disassemble(byte[] code, long address) {
    List<DisassemblyLine> lines = new ArrayList<>();
    ByteBuffer in = ByteBuffer.wrap(code).order(ByteOrder.LITTLE_ENDIAN);
    while (in.hasRemaining()) {
      long here = address + in.position();
      if (in.remaining() < LENGTH) {
        lines.add(DisassemblyLine.undecodedByte(here, in.get()));
      } else {
        int word = in.getInt();
        lines.add(new DisassemblyLine(here, LENGTH, text(word, here), target(word, here)));
      }
    }
    return lines;
  }

  private String text(int word, long address) {
    String newer = NEWER_INSTRUCTIONS.get(word);
    if (newer != null) {
      return newer;
    }
    byte[] bytes = ByteBuffer.allocate(LENGTH).order(ByteOrder.LITTLE_ENDIAN).putInt(word).array();
    var decoded = capstone.disasm(bytes, address);
    return decoded.length == 0
        ? ".inst 0x%08x".formatted(word)
        : (decoded[0].getMnemonic() + " " + decoded[0].getOpStr()).strip();
  }

  private static OptionalLong target(int word, long address) {
    return BRANCHES.stream()
        .filter(branch -> (word & branch.mask()) == branch.opcode())
        .mapToLong(branch -> address + branch.distance(word))
        .findFirst();
  }

  /** The encoding of {@code hint #number}. */
  private static int hint(int number) {
    return 0xd503201f | number << 5;
  }

  @Override
  public void close() {
    capstone.close();
  }
}
