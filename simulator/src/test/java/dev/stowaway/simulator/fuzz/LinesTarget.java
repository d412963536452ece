package dev.stowaway.simulator.fuzz;

import dev.stowaway.abi.elf.ElfImage;
import dev.stowaway.abi.line.LineTable;
import java.util.List;

/** .debug_line and its strings. */
final class LinesTarget implements FuzzTarget {
  private static final List<String> SECTIONS =
      List.of(".debug_line", ".debug_line_str", ".debug_str");
  private static final int ADDRESSES = 6;

  /** Our compilers keep no path of a line table in .debug_str, which is large. */
  @Override
  public List<byte[]> seeds(List<ElfImage> programs) {
    return Excerpt.seeds(
        programs.stream()
            .map(
                image ->
                    Excerpt.ofSections(
                        image,
                        SeedPrograms.functions(image, ADDRESSES),
                        SECTIONS.get(0),
                        SECTIONS.get(1))));
  }

  @Override
  public void read(byte[] input, Judge judge) {
    Excerpt excerpt = Excerpt.decode(input);
    LineTable table = new LineTable(name -> excerpt.section(SECTIONS.indexOf(name)));
    excerpt.addresses().forEach(address -> judge.attempt(() -> table.lineAt(address)));
  }
}
