package dev.stowaway.unwinder.cxa;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.cxx.AbiFunction;
import dev.stowaway.abi.cxx.HeaderLayout.Part;
import dev.stowaway.abi.guest.CodeMap;
import dev.stowaway.abi.guest.LoadedObject;
import dev.stowaway.unwinder.record.ExceptionHeader;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** The copies of a C++ runtime in a process, in load order. */
public final class CxxRuntimes {
  private final List<CxxRuntime> copies;

  public CxxRuntimes(CodeMap code) {
    List<LoadedObject> holders =
        code.objects().stream().filter(AbiFunction.CXX_PERSONALITY::isDefinedIn).toList();
    // A program in another language still needs a way to abort.
    copies =
        (holders.isEmpty() ? code.objects().subList(0, 1) : holders)
            .stream().map(object -> new CxxRuntime(object, code)).toList();
  }

  /** The copy that holds an address, or else the one to which the dynamic linker binds. */
  public CxxRuntime at(long address) {
    return holding(address).orElse(copies.get(0));
  }

  /** The copy that made an exception, into which its cleanup function points. */
  CxxRuntime ownerOf(ExceptionHeader header) {
    return copies.size() == 1 || !header.isCxx() ? copies.get(0) : at(header.get(Part.CLEANUP));
  }

  /** Refuses a C++ exception from a copy whose throws and catches cannot be intercepted. */
  public void requireKnown(ExceptionHeader header, Supplier<String> thrower) {
    if (header.isCxx()
        && holding(header.get(Part.CLEANUP))
            .filter(copy -> AbiFunction.CXX_PERSONALITY.isDefinedIn(copy.object()))
            .isEmpty()) {
      throw new StowawayException(
          "%s throws through a copy of the C++ runtime that has no symbols to intercept; do not strip it, or use --scheme stock"
              .formatted(thrower.get()));
    }
  }

  private Optional<CxxRuntime> holding(long address) {
    for (CxxRuntime copy : copies) {
      if (copy.object().extent().contains(address)) {
        return Optional.of(copy);
      }
    }
    return Optional.empty();
  }
}
