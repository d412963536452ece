package dev.stowaway.simulator.fuzz;

import dev.stowaway.abi.ehabi.ExceptionIndex;
import dev.stowaway.abi.elf.ElfImage;
import dev.stowaway.abi.isa.ExceptionAbi;
import dev.stowaway.abi.isa.Isa;
import java.util.List;

/** .ARM.exidx and .ARM.extab, and the rows that their instructions make. */
final class EhabiTarget implements FuzzTarget {
  private static final long CODE_END = 1L << 31;

  @Override
  public List<byte[]> seeds(List<ElfImage> programs) {
    return Excerpt.seeds(
        programs.stream()
            .filter(image -> image.isa().exceptionAbi() == ExceptionAbi.EHABI)
            .map(
                image ->
                    Excerpt.ofSections(
                        image,
                        SeedPrograms.functions(image, Excerpt.MAX_ADDRESSES),
                        ".ARM.exidx",
                        ".ARM.extab")));
  }

  @Override
  public void read(byte[] input, Judge judge) {
    Excerpt decoded = Excerpt.decode(input);
    Excerpt excerpt = new Excerpt(Isa.ARM, decoded.addresses(), decoded.pieces());
    ExceptionIndex index = new ExceptionIndex(excerpt.section(0), excerpt::from, CODE_END);
    for (long address : excerpt.addresses()) {
      judge.attempt(() -> Frames.rows(Isa.ARM, at -> index.describe(at, 0), address, judge));
    }
  }
}
