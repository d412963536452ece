package dev.stowaway.simulator.monitor;

import static dev.stowaway.abi.Spelling.hex;

import dev.stowaway.abi.elf.MappedElf;
import dev.stowaway.abi.guest.CodeMap;
import dev.stowaway.abi.guest.Guest;
import dev.stowaway.abi.guest.Symbol;
import dev.stowaway.abi.line.LineTable;
import dev.stowaway.abi.memory.MemoryFault;
import dev.stowaway.emulator.disassembly.Disassembler;
import dev.stowaway.emulator.disassembly.DisassemblyLine;
import dev.stowaway.simulator.run.Run;
import dev.stowaway.support.text.Text;
import dev.stowaway.traces.names.Names;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * An instruction of the guest, in words that are safe to print.
 *
 * @param instruction its disassembly; empty if the address is not in the guest's code
 * @param source its file and line; empty without debug information
 */
public record Site(long pc, String function, String instruction, String source) {
  private static final int LONGEST_INSTRUCTION = 15;
  private static final int MAX_DECODED = 1 << 16;

  /** The instruction that covers an address. */
  public static Site of(Run run, long address) {
    CodeMap code = run.runtime().inspector().code();
    Optional<DisassemblyLine> instruction = decode(run.guest(), address);
    return new Site(
        instruction.map(DisassemblyLine::address).orElse(address),
        Names.function(code.nameAt(address)),
        instruction.map(each -> each.text() + callee(code, each.target())).orElse(""),
        sourceAt(code, address));
  }

  public String describe() {
    return "in %s%s, %s%s"
        .formatted(
            function,
            source.isEmpty() ? "" : " (" + source + ")",
            hex(pc),
            instruction.isEmpty() ? "" : ": " + instruction);
  }

  /** Instructions may vary in length, so decoding starts where one is known to begin. */
  private static Optional<DisassemblyLine> decode(Guest guest, long address) {
    CodeMap code = guest.code();
    Optional<Symbol> function =
        MappedElf.at(code, address)
            .flatMap(elf -> elf.functionAt(address))
            .filter(each -> code.isText(address) && address - each.address() < MAX_DECODED);
    if (function.isEmpty()) {
      return Optional.empty();
    }
    long start = function.get().address();
    byte[] bytes = new byte[(int) (address - start) + LONGEST_INSTRUCTION];
    try {
      for (int i = 0; i < bytes.length && code.isText(start + i); i++) {
        bytes[i] = (byte) guest.memory().read(start + i, 1);
      }
    } catch (MemoryFault unmapped) {
      return Optional.empty();
    }
    try (Disassembler disassembler = Disassembler.of(guest.isa())) {
      return disassembler.disassemble(bytes, function.get().pointer()).stream()
          .filter(each -> each.address() + each.length() > address)
          .findFirst();
    }
  }

  private static String callee(CodeMap code, OptionalLong target) {
    return target.isEmpty()
        ? ""
        : code.symbolAt(target.getAsLong())
            .map(symbol -> " <" + Names.function(symbol.name()) + ">")
            .orElse("");
  }

  private static String sourceAt(CodeMap code, long address) {
    return MappedElf.at(code, address)
        .flatMap(elf -> LineTable.of(elf.image()).lineAt(address - elf.bias()))
        .map(line -> Text.safe(line.file()) + ":" + line.line())
        .orElse("");
  }
}
