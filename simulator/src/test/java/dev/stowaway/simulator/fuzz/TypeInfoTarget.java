package dev.stowaway.simulator.fuzz;

import dev.stowaway.abi.elf.ElfImage;
import dev.stowaway.abi.elf.ElfSymbol;
import dev.stowaway.abi.rtti.CatchMatcher;
import dev.stowaway.abi.rtti.TypeIdentity;
import dev.stowaway.abi.rtti.TypeInfo;
import dev.stowaway.abi.rtti.TypeInfoReader;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Some type_info objects, each caught as each of the others. */
final class TypeInfoTarget implements FuzzTarget {
  private static final int TYPES_OF_A_SEED = 6;
  private static final int SEEDS_OF_A_PROGRAM = 8;

  /** A dynamic program lacks the vtables that tell the kinds of type_info apart. */
  @Override
  public List<byte[]> seeds(List<ElfImage> programs) {
    return Excerpt.seeds(
        programs.stream()
            .filter(image -> image.interpreter().isEmpty())
            .flatMap(TypeInfoTarget::excerpts));
  }

  /** Neighbours in the file are often related. The program's own types come first. */
  private static Stream<Excerpt> excerpts(ElfImage image) {
    List<Long> types =
        image.symbols().stream()
            .filter(symbol -> symbol.defined() && symbol.name().startsWith("_ZTI"))
            .map(ElfSymbol::value)
            .sorted()
            .toList();
    return IntStream.iterate(0, first -> first < types.size(), first -> first + TYPES_OF_A_SEED / 2)
        .limit(SEEDS_OF_A_PROGRAM)
        .mapToObj(first -> types.stream().skip(first).limit(TYPES_OF_A_SEED).toList())
        .map(
            some ->
                Excerpt.readBy(
                    image,
                    some,
                    memory -> some.forEach(new TypeInfoReader(memory, image.isa())::read)));
  }

  @Override
  public void read(byte[] input, Judge judge) {
    Excerpt excerpt = Excerpt.decode(input);
    TypeInfoReader reader = new TypeInfoReader(excerpt, excerpt.isa());
    List<TypeInfo> types = new ArrayList<>();
    for (long address : excerpt.addresses()) {
      judge.attempt(() -> types.add(reader.read(address)));
    }
    for (TypeIdentity identity : TypeIdentity.values()) {
      CatchMatcher matcher = new CatchMatcher(identity);
      for (TypeInfo caught : types) {
        for (TypeInfo thrown : types) {
          matcher
              .match(caught, thrown)
              .ifPresent(found -> found.apply((address, size) -> address, excerpt.isa(), 64, 0));
        }
      }
    }
  }
}
