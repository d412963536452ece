package dev.stowaway.simulator.fuzz;

import dev.stowaway.abi.elf.ElfImage;
import dev.stowaway.abi.line.InlinedCalls;
import java.util.List;

/** .debug_info and the sections that it refers to. */
final class InlinedTarget implements FuzzTarget {
  private static final List<String> SECTIONS =
      List.of(
          ".debug_info",
          ".debug_abbrev",
          ".debug_rnglists",
          ".debug_ranges",
          ".debug_addr",
          ".debug_str_offsets",
          ".debug_line",
          ".debug_line_str",
          ".debug_str");
  private static final int ADDRESSES = 6;

  @Override
  public List<byte[]> seeds(List<ElfImage> programs) {
    return Excerpt.seeds(
        programs.stream()
            .filter(image -> image.section(SECTIONS.get(0)).isPresent())
            .map(
                image ->
                    Excerpt.ofSections(
                        image,
                        SeedPrograms.functions(image, ADDRESSES),
                        SECTIONS.toArray(String[]::new))));
  }

  @Override
  public void read(byte[] input, Judge judge) {
    Excerpt excerpt = Excerpt.decode(input);
    InlinedCalls calls = new InlinedCalls(name -> excerpt.section(SECTIONS.indexOf(name)));
    excerpt.addresses().forEach(address -> judge.attempt(() -> calls.scopesAt(address)));
  }
}
