package dev.stowaway.abi.guest;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.frame.FrameDescription;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;

/** A program or shared library in guest memory. All addresses are those of the running guest. */
public interface LoadedObject {
  /** The file's name, without its folder. */
  String name();

  /** From the lowest mapped address to the highest. */
  AddressRange extent();

  /** All of its code: the executable sections or, without a section table, segments. */
  List<AddressRange> text();

  /** Where a section, such as {@code .text}, is mapped. */
  Optional<AddressRange> section(String name);

  /** A symbol that this object defines, local or global. */
  Optional<Symbol> symbol(String name);

  /** Where it defines some of these names. Aliases give one address. */
  default LongStream addressesOf(List<String> names) {
    return names.stream()
        .flatMap(name -> symbol(name).stream())
        .mapToLong(Symbol::address)
        .distinct();
  }

  /** Whether this object expects another to define a symbol. */
  boolean imports(String name);

  /**
   * The symbol that covers an address. An imported function counts where its PLT entry stands for
   * its address.
   */
  Optional<Symbol> symbolAt(long address);

  /** The unwind tables' account of the instruction at an address. */
  Optional<FrameDescription> describe(long address);
}
