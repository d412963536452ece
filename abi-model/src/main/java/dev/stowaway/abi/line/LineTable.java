package dev.stowaway.abi.line;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.bytes.Cursor;
import dev.stowaway.abi.bytes.Lazy;
import dev.stowaway.abi.bytes.RangeIndex;
import dev.stowaway.abi.elf.ElfImage;
import dev.stowaway.abi.line.LineProgram.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * The source lines of a file's instructions, from .debug_line (DWARF 5, section 6.2; versions 2 to
 * 4 too). The first look-up notes where each sequence of rows starts. Rows are not kept.
 */
public final class LineTable {
  private static final int MAX_SEQUENCES = 1_000_000;

  private record Sequence(AddressRange code, LineHeader header, long position) {}

  private final Lazy<RangeIndex<Sequence>> sequences;

  /** Takes the contents of sections by name. A missing one is empty. */
  public LineTable(Function<String, Cursor> sections) {
    sequences = new Lazy<>(() -> index(sections));
  }

  /** The table of a file. It is empty if the file was built without {@code -g}. */
  public static LineTable of(ElfImage image) {
    return new LineTable(DebugSections.of(image));
  }

  /** The line of the instruction at one of the file's own addresses, so without a load bias. */
  public Optional<SourceLine> lineAt(long fileAddress) {
    return sequences.get().find(fileAddress).flatMap(sequence -> lineIn(sequence, fileAddress));
  }

  private static Optional<SourceLine> lineIn(Sequence sequence, long address) {
    LineHeader header = sequence.header();
    LineProgram program = new LineProgram(header, header.program().at(sequence.position()));
    Row found = program.nextRow();
    for (Row row = found; row != null && row.address() <= address; row = program.nextRow()) {
      found = row;
    }
    // Line 0 marks code that comes from no line.
    return found == null || found.line() <= 0
        ? Optional.empty()
        : Optional.of(new SourceLine(header.files().path(found.file()), found.line()));
  }

  private static RangeIndex<Sequence> index(Function<String, Cursor> sections) {
    FileTable.Strings strings = new DebugSections(sections).strings();
    List<Sequence> found = new ArrayList<>();
    Cursor in = sections.apply(".debug_line");
    while (in.hasMore()) {
      addSequences(LineHeader.read(in, strings), found);
    }
    return new RangeIndex<>(found, Sequence::code);
  }

  private static void addSequences(LineHeader header, List<Sequence> found) {
    Cursor in = header.program().copy();
    while (in.hasMore()) {
      long position = in.position();
      LineProgram program = new LineProgram(header, in);
      Row first = program.nextRow();
      Row last = first;
      while (last != null && !last.endsSequence()) {
        last = program.nextRow();
      }
      // Linkers move the rows of code that they dropped to address 0 or -1.
      if (first != null
          && last != null
          && first.address() > 0
          && last.address() > first.address()) {
        found.add(
            new Sequence(new AddressRange(first.address(), last.address()), header, position));
      }
      if (found.size() > MAX_SEQUENCES) {
        throw in.malformed("it has more than " + MAX_SEQUENCES + " sequences");
      }
    }
  }
}
