package dev.stowaway.simulator.tables;

import static dev.stowaway.abi.Spelling.hex;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.elf.ElfImage;
import dev.stowaway.abi.elf.FileMemory;
import dev.stowaway.abi.elf.MappedElf;
import dev.stowaway.abi.frame.FrameDescription;
import dev.stowaway.abi.frame.RegisterRule;
import dev.stowaway.abi.frame.RowText;
import dev.stowaway.abi.frame.SigningKey;
import dev.stowaway.abi.frame.UnwindRow;
import dev.stowaway.abi.guest.Symbol;
import dev.stowaway.abi.isa.ExceptionAbi;
import dev.stowaway.abi.line.LineTable;
import dev.stowaway.emulator.disassembly.Disassembler;
import dev.stowaway.emulator.disassembly.DisassemblyLine;
import dev.stowaway.support.text.Columns;
import dev.stowaway.support.text.Text;
import dev.stowaway.traces.names.Names;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A function's disassembly beside what its unwind tables say. It reads the file and runs nothing.
 */
public final class FunctionTables {
  private final MappedElf elf;
  private final FileMemory memory;
  private final LineTable lineTable;
  private final List<String> lines = new ArrayList<>();

  private FunctionTables(ElfImage image) {
    elf = new MappedElf(image, 0);
    memory = image.memory();
    lineTable = LineTable.of(image);
  }

  /**
   * The report, in lines that are safe to print.
   *
   * @param function a name, mangled or not and with or without parameters, or an address in it
   */
  public static List<String> describe(ElfImage image, String function) {
    FunctionTables report = new FunctionTables(image);
    try (Disassembler disassembler = Disassembler.of(image.isa())) {
      for (Symbol found : new FunctionFinder(report.elf).find(function)) {
        byte[] code = report.memory.readBytes(found.address(), (int) found.size());
        report.add(found, disassembler.disassemble(code, found.pointer()));
      }
    }
    return report.lines.stream().map(String::stripTrailing).map(Text::safe).toList();
  }

  private void add(Symbol function, List<DisassemblyLine> instructions) {
    Optional<FrameDescription> frame = elf.describe(function.address());
    CallSites sites = new CallSites(memory, elf.image().isa(), frame);
    if (!lines.isEmpty()) {
      lines.addAll(List.of("", ""));
    }
    addHeading(function, frame);
    lines.add("");
    addListing(function, instructions, sites);
    lines.add("");
    lines.addAll(sites.table());
    lines.add("");
    addRows(instructions);
  }

  private void addHeading(Symbol function, Optional<FrameDescription> frame) {
    int wordSize = elf.image().isa().wordSize();
    Columns facts = new Columns("  ");
    facts.add("symbol", function.name());
    facts.add(
        "code",
        span(new AddressRange(function.address(), function.address() + function.size()))
            + ", "
            + elf.image().isa());
    lineTable
        .lineAt(function.address())
        .ifPresent(at -> facts.add("source", at.file() + ":" + at.line()));
    frame
        .flatMap(FrameDescription::personality)
        .map(pointer -> pointer.resolve(memory, wordSize))
        .ifPresent(address -> facts.add("personality", nameAt(address).orElse(hex(address))));
    frame
        .flatMap(FrameDescription::lsda)
        .ifPresent(pointer -> facts.add("LSDA", hex(pointer.resolve(memory, wordSize))));
    lines.add(Names.function(function.name()));
    lines.addAll(facts.lines());
  }

  private void addListing(Symbol function, List<DisassemblyLine> instructions, CallSites sites) {
    Columns listing = new Columns("  ");
    listing.add("address", "line", "CFA", "return address", "site", "instruction");
    String lastLine = "";
    for (DisassemblyLine instruction : instructions) {
      long address = instruction.address();
      sites.padAt(address).ifPresent(pad -> listing.add("", "", "", "", "", "; " + pad));
      Optional<UnwindRow> row = rowAt(address);
      String line =
          lineTable
              .lineAt(address)
              .filter(at -> isIn(function, at.file()))
              .map(at -> "" + at.line())
              .orElse("");
      listing.add(
          hex(address),
          line.equals(lastLine) ? "" : line,
          row.map(each -> RowText.of(elf.image().isa(), each.cfa())).orElse("?"),
          row.map(this::returnAddress).orElse("?"),
          sites.markAt(address),
          instruction.text() + target(function, instruction));
      lastLine = line;
    }
    lines.addAll(listing.lines());
  }

  /** Whether a function is defined in a file. Lines inlined from another file would mislead. */
  private boolean isIn(Symbol function, String file) {
    return lineTable
        .lineAt(function.address())
        .filter(start -> start.file().equals(file))
        .isPresent();
  }

  /** Where the return address is. Only a place in memory is a slot that can take a record. */
  private String returnAddress(UnwindRow row) {
    RegisterRule rule = row.rule(row.returnAddressColumn());
    String where = RowText.of(elf.image().isa(), rule);
    if (rule instanceof RegisterRule.Offset || rule instanceof RegisterRule.Expression) {
      where = "slot " + where;
    } else if (rule instanceof RegisterRule.SameValue) {
      where = "in " + elf.image().isa().registers().name(row.returnAddressColumn());
    } else if (rule instanceof RegisterRule.Register) {
      where = "in " + where;
    }
    return row.signedWith() == SigningKey.NONE ? where : where + ", signed";
  }

  private String target(Symbol function, DisassemblyLine instruction) {
    if (instruction.target().isEmpty()) {
      return "";
    }
    long target = instruction.target().getAsLong();
    return elf.symbolAt(target)
        .filter(symbol -> target == symbol.address() || symbol.address() != function.address())
        .map(s -> "  <" + RowText.sum(Names.function(s.name()), target - s.address()) + ">")
        .orElse("");
  }

  private Optional<String> nameAt(long address) {
    return memory.importAt(address).or(() -> elf.symbolAt(address).map(Symbol::name));
  }

  /** Looks up each instruction's last byte, since no table gives an EHABI function's first row. */
  private void addRows(List<DisassemblyLine> instructions) {
    Columns rows = new Columns("  ");
    instructions.stream()
        .flatMap(instruction -> rowAt(instruction.address() + instruction.length() - 1).stream())
        .distinct()
        .forEach(row -> rows.add(span(row.range()), RowText.of(elf.image().isa(), row)));
    boolean ehabi = elf.image().isa().exceptionAbi() == ExceptionAbi.EHABI;
    if (rows.lines().isEmpty()) {
      lines.add(
          ehabi
              ? "The body is cantunwind: a walk up the stack ends here. Compile it with -funwind-tables."
              : "No unwind entry: a walk up the stack ends here.");
      return;
    }
    lines.add("CFI rows");
    lines.addAll(rows.lines());
    if (ehabi) {
      lines.add(
          "The EHABI entry describes the body. It is wrong inside the prologue and the epilogues.");
    }
  }

  private Optional<UnwindRow> rowAt(long address) {
    return elf.describe(address).map(FrameDescription::row);
  }

  static String span(AddressRange range) {
    return hex(range.start()) + "-" + hex(range.end());
  }
}
