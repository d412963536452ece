package dev.stowaway.simulator.monitor;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.guest.Guest;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.emulator.disassembly.Disassembler;
import dev.stowaway.emulator.disassembly.DisassemblyLine;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a basic block means to a shadow stack.
 *
 * @param pc the address of its last instruction
 * @param register the DWARF number of the one that holds the target, or {@link #ON_STACK}
 * @param asks whether it tests for a shadow stack, as code must before it pops one
 */
record BlockEnd(Kind kind, long pc, int register, boolean asks) {
  static final int ON_STACK = -1;

  enum Kind {
    CALL,
    RETURN,
    /** To the address in a register. */
    JUMP,
    OTHER
  }

  private static final Pattern X64_CALL = Pattern.compile("(.* )?callq? .*");
  private static final Pattern X64_RETURN = Pattern.compile("(.* )?retq?( .*)?");
  private static final Pattern X64_JUMP = Pattern.compile("(?:.* )?jmpq? \\*%(\\w+)");

  // The disassembler is older than pointer authentication and GCS, so ARM64 is decoded here.
  private static final int INSTRUCTION = 4;
  private static final int CHKFEAT = 0xd503251f;
  private static final int MRS_GCSPR = 0xd53b2520;
  private static final int LINK_REGISTER = 30;

  static BlockEnd of(Guest guest, Disassembler disassembler, AddressRange code) {
    return guest.isa() == Isa.ARM64 ? arm64(guest, code) : x64(guest, disassembler, code);
  }

  private static BlockEnd arm64(Guest guest, AddressRange code) {
    boolean asks = false;
    int word = 0;
    for (long at = code.start(); at < code.end(); at += INSTRUCTION) {
      word = (int) guest.memory().read(at, INSTRUCTION);
      asks |= word == CHKFEAT || (word & ~31) == MRS_GCSPR;
    }
    // BR, BLR and RET differ in bits 21 and 22. Bits 10, 11 and 24 ask for authentication.
    Kind kind =
        switch (word & 0xfefff000) {
          case 0xd61f0000 -> Kind.JUMP;
          case 0xd63f0000 -> Kind.CALL;
          case 0xd65f0000 -> Kind.RETURN;
          default -> word >>> 26 == 0b100101 ? Kind.CALL : Kind.OTHER;
        };
    int register = word >>> 5 & 31;
    return new BlockEnd(kind, code.end() - INSTRUCTION, Math.min(register, LINK_REGISTER), asks);
  }

  private static BlockEnd x64(Guest guest, Disassembler disassembler, AddressRange code) {
    byte[] bytes = new byte[(int) code.size()];
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] = (byte) guest.memory().read(code.start() + i, 1);
    }
    List<DisassemblyLine> lines = disassembler.disassemble(bytes, code.start());
    boolean asks = lines.stream().anyMatch(line -> line.text().startsWith("rdssp"));
    DisassemblyLine last = lines.get(lines.size() - 1);
    Matcher jump = X64_JUMP.matcher(last.text());
    if (jump.matches()) {
      int register =
          guest.isa().registers().names().entrySet().stream()
              .filter(each -> each.getValue().equals(jump.group(1)))
              .mapToInt(Map.Entry::getKey)
              .findFirst()
              .orElseThrow();
      return new BlockEnd(Kind.JUMP, last.address(), register, asks);
    }
    Kind unlessCall = X64_RETURN.matcher(last.text()).matches() ? Kind.RETURN : Kind.OTHER;
    Kind kind = X64_CALL.matcher(last.text()).matches() ? Kind.CALL : unlessCall;
    return new BlockEnd(kind, last.address(), ON_STACK, asks);
  }
}
