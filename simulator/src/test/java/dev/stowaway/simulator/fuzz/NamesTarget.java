package dev.stowaway.simulator.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.stowaway.abi.elf.ElfImage;
import dev.stowaway.abi.elf.ElfSymbol;
import dev.stowaway.traces.names.Names;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;

/** A symbol from a program or a trace. Our guard must keep from the demangler what would hurt. */
final class NamesTarget implements FuzzTarget {
  private static final int MAX_SEEDS = 2000;

  /** The fuzzer sees no coverage in the native demangler, so the seeds are many. */
  @Override
  public List<byte[]> seeds(List<ElfImage> programs) {
    List<String> names =
        programs.stream()
            .flatMap(image -> image.symbols().stream())
            .map(ElfSymbol::name)
            .filter(name -> name.startsWith("_Z"))
            .distinct()
            .collect(Collectors.toCollection(ArrayList::new));
    Collections.shuffle(names, new Random(0));
    return names.stream().limit(MAX_SEEDS).map(name -> name.getBytes(UTF_8)).toList();
  }

  @Override
  public void read(byte[] input, Judge judge) {
    String name = new String(input, UTF_8);
    Judge.printable(Names.function(name));
    Judge.printable(Names.within(name));
    Judge.printable(Names.type(name.replaceFirst("^_Z(T[IS])?", "")));
  }
}
