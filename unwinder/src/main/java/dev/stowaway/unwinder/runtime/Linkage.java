package dev.stowaway.unwinder.runtime;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.cxx.CxxLibrary;
import dev.stowaway.abi.cxx.HeaderLayout;
import dev.stowaway.abi.guest.CodeMap;
import dev.stowaway.abi.guest.Guest;
import dev.stowaway.abi.guest.Symbol;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.unwinder.frames.Tables;
import java.util.EnumMap;
import java.util.Map;
import java.util.stream.Stream;

/** What follows from the set of loaded objects alone. It is all that the runtime caches. */
final class Linkage {
  /** What the runtime needs from the guest's libraries. */
  enum Import {
    ALLOCATE_EXCEPTION("__cxa_allocate_exception"),
    FREE_EXCEPTION("__cxa_free_exception"),
    THROW("__cxa_throw"),
    BEGIN_CATCH("__cxa_begin_catch"),
    END_CATCH("__cxa_end_catch"),
    FREE("free"),
    ABORT("abort"),
    GET_TERMINATE("_ZSt13get_terminatev"),
    GET_UNEXPECTED("_ZSt14get_unexpectedv"),
    BAD_EXCEPTION_TYPE("_ZTISt13bad_exception"),
    BAD_EXCEPTION_VTABLE("_ZTVSt13bad_exception");

    private final String symbol;

    Import(String symbol) {
      this.symbol = symbol;
    }
  }

  private final CodeMap guestCode;
  private final Isa isa;
  private final Tables tables;
  private final CxxLibrary library;
  private final Map<Import, Long> imports = new EnumMap<>(Import.class);

  Linkage(Installation installation) {
    Guest guest = installation.guest();
    isa = guest.isa();
    guestCode = guest.code();
    // The runtime's code comes first, since firmware can have memory on both sides of it.
    CodeMap code =
        new CodeMap(
            Stream.concat(Stream.of(installation.code()), guestCode.objects().stream()).toList());
    tables = new Tables(guest.isa(), guest.memory(), code, installation.maxFrames());
    library = CxxLibrary.of(guestCode);
  }

  boolean isCurrent(Guest guest) {
    return guest.code() == guestCode;
  }

  Tables tables() {
    return tables;
  }

  /** The guest's code and the runtime's own. */
  CodeMap code() {
    return tables.code();
  }

  CxxLibrary library() {
    return library;
  }

  HeaderLayout layout() {
    return library.layout(isa);
  }

  /**
   * A pointer to an import, or 0 if the linker left it out. The library's own calls would have gone
   * to a wrapper of {@code ld --wrap}, which is how firmware gives exceptions a pool.
   */
  long find(Import wanted) {
    Long address = imports.get(wanted);
    if (address == null) {
      address =
          guestCode
              .symbol("__wrap_" + wanted.symbol)
              .or(() -> guestCode.symbol(wanted.symbol))
              .map(Symbol::pointer)
              .orElse(0L);
      imports.put(wanted, address);
    }
    return address;
  }

  long require(Import wanted) {
    long address = find(wanted);
    if (address == 0) {
      throw new StowawayException(
          "the exception runtime needs %s, which the program lacks; link it without stripping symbols, or use --scheme stock"
              .formatted(wanted.symbol));
    }
    return address;
  }
}
