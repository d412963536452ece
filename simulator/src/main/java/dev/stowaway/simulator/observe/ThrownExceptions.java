package dev.stowaway.simulator.observe;

import static dev.stowaway.abi.Spelling.hex;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.cxx.CxxLibrary;
import dev.stowaway.abi.cxx.HeaderLayout;
import dev.stowaway.abi.cxx.HeaderLayout.Part;
import dev.stowaway.abi.guest.FunctionEntry;
import dev.stowaway.abi.guest.Guest;
import dev.stowaway.abi.rtti.TypeInfoReader;
import java.util.Comparator;
import java.util.HashSet;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The exception objects of a run, and the calls of their destructors. */
public final class ThrownExceptions {
  private final Guest guest;
  private final Consumer<ThrownException> destructorCalled;

  /** Both libraries' headers begin and end in the same places. */
  private final HeaderLayout layout;

  /** One that has been destroyed stays until its memory is allocated again. */
  private final NavigableMap<Long, ThrownException> byAddress = new TreeMap<>();

  private final Set<Long> destructors = new HashSet<>();
  private int count;

  ThrownExceptions(Guest guest, Consumer<ThrownException> destructorCalled) {
    this.guest = guest;
    this.destructorCalled = destructorCalled;
    layout = CxxLibrary.LIBSTDCXX.layout(guest.isa());
  }

  /** The exception whose unwind header is at an address. */
  public Optional<ThrownException> at(long address) {
    return Optional.ofNullable(byAddress.get(address));
  }

  /** Says what an address stands for, even if it is no exception. */
  public String describe(long address) {
    return at(address)
        .map(ThrownException::describe)
        .orElse(address == 0 ? "none" : hex(address) + ", which is no exception");
  }

  public boolean isInHeader(long address) {
    return withHeaderAt(address).findAny().isPresent();
  }

  /** The same, for an exception that an exception_ptr may hold. */
  public boolean isInSharedHeader(long address) {
    return withHeaderAt(address).anyMatch(exception -> exception.shared);
  }

  private Stream<ThrownException> withHeaderAt(long address) {
    return byAddress
        .subMap(
            address - layout.offset(Part.OBJECT),
            false,
            address - layout.offset(Part.ALLOCATION),
            true)
        .values()
        .stream()
        .filter(exception -> exception.isCxx() || exception.address <= address);
  }

  /** What the libraries keep before a thrown object. */
  public AddressRange headerBefore(long object) {
    return new AddressRange(addressOf(object) + layout.offset(Part.ALLOCATION), object);
  }

  long addressOf(long object) {
    return object == 0 ? 0 : object - layout.offset(Part.OBJECT);
  }

  /** Any exception of a type, for a message about an answer that gave only the type. */
  long anyOfType(long type) {
    return byAddress.values().stream()
        .filter(each -> each.type == type)
        .max(Comparator.comparingInt(each -> each.uses))
        .map(ThrownException::address)
        .orElse(type);
  }

  void allocated(long object) {
    byAddress.remove(addressOf(object));
  }

  /** A C++ exception, from the arguments with which the program has thrown or made it. */
  ThrownException made(long object, long type, long destructor, CxxLibrary library) {
    String name = new TypeInfoReader(guest.memory(), guest.isa()).name(type);
    ThrownException exception =
        new ThrownException(
            ++count, addressOf(object), object, type, name, library, guest.context());
    byAddress.put(exception.address, exception);
    exception.destructor = guest.isa().instructionAddress(destructor);
    if (destructor != 0 && destructors.add(exception.destructor)) {
      guest.listenAt(exception.destructor, this::atDestructor);
    }
    return exception;
  }

  /**
   * One in an exception_ptr. A runtime may make that with no call, and then its header must tell.
   */
  ThrownException heldAt(long object, CxxLibrary library) {
    long address = addressOf(object);
    return at(address)
        .orElseGet(
            () -> made(object, read(address, Part.TYPE), read(address, Part.DESTRUCTOR), library));
  }

  ThrownException foreign(long address, long kind) {
    ThrownException exception =
        new ThrownException(++count, address, 0, kind, "", null, guest.context());
    byAddress.put(address, exception);
    return exception;
  }

  private void atDestructor() {
    at(addressOf(new FunctionEntry(guest).argument(0)))
        .filter(exception -> exception.destructor == guest.registers().pc())
        .ifPresent(destructorCalled);
  }

  private long read(long address, Part part) {
    return guest.memory().read(address + layout.offset(part), guest.isa().wordSize());
  }
}
