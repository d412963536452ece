package dev.stowaway.simulator.fuzz;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.elf.ElfImage;
import dev.stowaway.abi.elf.MappedElf;
import dev.stowaway.abi.frame.EncodedPointer;
import dev.stowaway.abi.frame.FrameDescription;
import dev.stowaway.abi.lsda.Action;
import dev.stowaway.abi.lsda.Lsda;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** One exception table. The addresses are those of the table, its function and some calls. */
final class LsdaTarget implements FuzzTarget {
  private static final int TABLES_OF_A_PROGRAM = 6;
  private static final int FUNCTIONS_SEARCHED = 64;

  @Override
  public List<byte[]> seeds(List<ElfImage> programs) {
    return Excerpt.seeds(
        programs.stream()
            .flatMap(
                image ->
                    framesWithTables(image, TABLES_OF_A_PROGRAM).stream()
                        .map(frame -> excerpt(image, frame))));
  }

  private static Excerpt excerpt(ElfImage image, FrameDescription frame) {
    long table = frame.lsda().orElseThrow().resolve(image.memory(), image.isa().wordSize());
    AddressRange code = frame.function();
    return Excerpt.readBy(
        image,
        List.of(table, code.start(), code.start() + code.size() / 2),
        memory -> Lsda.read(memory, image.isa(), frame).callSites());
  }

  static List<FrameDescription> framesWithTables(ElfImage image, int most) {
    MappedElf elf = new MappedElf(image, 0);
    return SeedPrograms.functions(image, FUNCTIONS_SEARCHED).stream()
        .flatMap(address -> elf.describe(address).stream())
        .filter(frame -> frame.lsda().isPresent())
        .limit(most)
        .toList();
  }

  /** The addresses of the type_info objects that a table names, as often as it does. */
  static Stream<Long> types(Lsda table) {
    return table.callSites().stream()
        .flatMap(site -> site.actions().stream())
        .flatMap(LsdaTarget::types)
        .filter(type -> type != 0);
  }

  private static Stream<Long> types(Action action) {
    if (action instanceof Action.Specification allowed) {
      return allowed.typeInfos().stream();
    }
    return action instanceof Action.Catch handler ? Stream.of(handler.typeInfo()) : Stream.empty();
  }

  @Override
  public void read(byte[] input, Judge judge) {
    Excerpt excerpt = Excerpt.decode(input);
    List<Long> addresses = excerpt.addresses();
    if (addresses.size() < 2) {
      return;
    }
    FrameDescription bare = FrameDescription.atEntry(excerpt.isa(), addresses.get(1), 1);
    Optional<EncodedPointer> at = Optional.of(new EncodedPointer(addresses.get(0), false));
    Lsda table =
        Lsda.read(
            excerpt,
            excerpt.isa(),
            new FrameDescription(bare.function(), bare.row(), false, Optional.empty(), at));
    addresses.stream().skip(2).forEach(pc -> judge.attempt(() -> table.callSite(pc)));
    types(table).count();
  }
}
