package dev.stowaway.unwinder.cxa;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.bytes.Lazy;
import dev.stowaway.abi.cxx.AbiFunction;
import dev.stowaway.abi.cxx.CxxLibrary;
import dev.stowaway.abi.elf.MappedElf;
import dev.stowaway.abi.guest.CodeMap;
import dev.stowaway.abi.guest.LoadedObject;
import dev.stowaway.abi.guest.Symbol;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;

/**
 * One copy of a C++ runtime library, and what the Java runtime needs from it. A process may hold
 * several, each with its own allocator and handlers.
 */
public final class CxxRuntime {
  /** The guest's functions and variables, by the names that the two libraries have for them. */
  public enum Import {
    ALLOCATE_EXCEPTION(AbiFunction.ALLOCATE_EXCEPTION.symbol()),
    FREE_EXCEPTION(AbiFunction.FREE_EXCEPTION.symbol()),
    THROW(AbiFunction.THROW.symbol()),
    RAISE_EXCEPTION(AbiFunction.RAISE_EXCEPTION.symbol()),
    RESUME_OR_RETHROW(AbiFunction.RESUME_OR_RETHROW.symbol()),
    BEGIN_CATCH(AbiFunction.BEGIN_CATCH.symbol()),
    END_CATCH(AbiFunction.END_CATCH.symbol()),
    /** libc++abi's way to free a block, which may be from its emergency pool. */
    FREE_WITH_FALLBACK("_ZN10__cxxabiv128__aligned_free_with_fallbackEPv"),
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

  private final LoadedObject object;
  private final CodeMap code;
  private final CxxLibrary library;
  private final Map<Import, Long> imports = new EnumMap<>(Import.class);
  private final Lazy<Long> terminateHandler;
  private final Lazy<Long> unexpectedHandler;

  CxxRuntime(LoadedObject object, CodeMap code) {
    this.object = object;
    this.code = code;
    library = CxxLibrary.in(object);
    terminateHandler =
        new Lazy<>(
            () ->
                handlerVariable(
                    "__terminate_handler", "_ZN9__gnu_cxx27__verbose_terminate_handlerEv"));
    unexpectedHandler =
        new Lazy<>(() -> handlerVariable("__unexpected_handler", AbiFunction.TERMINATE.symbol()));
  }

  LoadedObject object() {
    return object;
  }

  CxxLibrary library() {
    return library;
  }

  /** The address of the variable that {@code std::set_terminate} sets, or 0. */
  long terminateHandler() {
    return terminateHandler.get();
  }

  /** The same for {@code std::set_unexpected}. */
  long unexpectedHandler() {
    return unexpectedHandler.get();
  }

  /**
   * A pointer to an import, or 0 if the linker left it out. The library's own calls would have gone
   * to a wrapper of {@code ld --wrap}, which is how firmware gives exceptions a pool.
   */
  long find(Import wanted) {
    Long address = imports.get(wanted);
    if (address == null) {
      address =
          object
              .symbol("__wrap_" + wanted.symbol)
              .or(() -> interposed(wanted))
              .or(() -> object.symbol(wanted.symbol))
              .or(
                  () ->
                      wanted == Import.FREE_EXCEPTION
                          ? Optional.empty()
                          : code.symbol(wanted.symbol))
              .map(Symbol::pointer)
              .orElse(0L);
      imports.put(wanted, address);
    }
    return address;
  }

  public long require(Import wanted) {
    long address = find(wanted);
    if (address == 0) {
      throw new StowawayException(
          "the exception runtime needs %s, which the program lacks; link it without stripping symbols, or use --scheme stock"
              .formatted(wanted.symbol));
    }
    return address;
  }

  /** An earlier object with no runtime of its own may replace a function of the shared library. */
  private Optional<Symbol> interposed(Import wanted) {
    return code.objects().stream()
        .takeWhile(each -> !AbiFunction.CXX_PERSONALITY.isDefinedIn(each))
        .filter(each -> isFirst())
        .flatMap(each -> each.symbol(wanted.symbol).stream())
        .findFirst();
  }

  private boolean isFirst() {
    return code.objects().stream()
        .filter(AbiFunction.CXX_PERSONALITY::isDefinedIn)
        .findFirst()
        .equals(Optional.of(object));
  }

  private long handlerVariable(String name, String initialValue) {
    return object
        .symbol("__cxa" + name.substring(1))
        .or(() -> object.symbol("_ZN10__cxxabiv1" + name.length() + name + "E"))
        .map(Symbol::address)
        .orElseGet(() -> variableThatStartsAs(initialValue));
  }

  /** libstdc++'s shared library does not name its variables, but each has a known first value. */
  private long variableThatStartsAs(String function) {
    Optional<Symbol> value = object.symbol(function);
    Optional<AddressRange> data = object.section(".data");
    if (!(object instanceof MappedElf elf)
        || !elf.image().stripped()
        || value.isEmpty()
        || data.isEmpty()) {
      return 0;
    }
    int size = elf.image().isa().wordSize();
    for (long at = data.get().start(); at + size <= data.get().end(); at += size) {
      if (elf.image().memory().read(at - elf.bias(), size) + elf.bias() == value.get().pointer()) {
        return at;
      }
    }
    return 0;
  }
}
