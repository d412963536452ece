package dev.stowaway.simulator.trace;

import static dev.stowaway.simulator.trace.GuestCode.ifWellFormed;

import dev.stowaway.abi.cxx.AbiFunction;
import dev.stowaway.abi.cxx.CxxLibrary;
import dev.stowaway.abi.cxx.HeaderLayout;
import dev.stowaway.abi.event.Event;
import dev.stowaway.abi.event.MachineEvent;
import dev.stowaway.abi.event.UnwindEvent;
import dev.stowaway.abi.guest.FunctionEntry;
import dev.stowaway.abi.guest.Guest;
import dev.stowaway.abi.guest.LoadedObject;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.abi.rtti.Adjustment;
import dev.stowaway.abi.rtti.CatchMatcher;
import dev.stowaway.abi.rtti.TypeIdentity;
import dev.stowaway.abi.rtti.TypeInfo;
import dev.stowaway.abi.rtti.TypeInfo.ClassType;
import dev.stowaway.abi.rtti.TypeInfoReader;
import dev.stowaway.emulator.machine.Machine;
import dev.stowaway.traces.format.Note;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongConsumer;

/** Notes what each new exception holds, its type's bases, and an end that no event reports. */
final class ExceptionNotes implements AutoCloseable {
  private static final int MAX_CLASSES = 64;
  private static final String EXCEPTION = "St9exception";
  private static final String NESTED = "St16nested_exception";

  /** libc++abi has {@code __cxa_free_exception} inlined into this, which drops a reference. */
  private static final String DROP_REFERENCE = "__cxa_decrement_exception_refcount";

  /**
   * A thrown type, and the ways to its bases {@code std::exception} and {@code nested_exception}.
   */
  private record Layout(String name, Optional<Adjustment> exception, Optional<Adjustment> nested) {}

  private final Guest guest;
  private final Consumer<Note> out;
  private final ExceptionMessages messages;
  private final TypeInfoReader types;
  private final Map<Long, Layout> layouts = new HashMap<>();
  private final Set<String> notedClasses = new HashSet<>();
  private final Set<Long> alive = new HashSet<>();

  ExceptionNotes(Machine machine, Consumer<Note> out) {
    this.guest = machine.guest();
    this.out = out;
    messages = new ExceptionMessages(machine);
    types = new TypeInfoReader(guest.memory(), guest.isa());
    guest.onLoad(
        object -> {
          listen(object, AbiFunction.FREE_EXCEPTION.symbol(), this::freed);
          listen(object, DROP_REFERENCE, this::dropping);
        });
  }

  /** The listener is given the exception whose thrown object is the function's argument. */
  private void listen(LoadedObject object, String function, LongConsumer listener) {
    Runnable entered = () -> listener.accept(new FunctionEntry(guest).argument(0) - objectOffset());
    object.symbol(function).ifPresent(symbol -> guest.listenAt(symbol.address(), entered));
  }

  void apply(Event event) {
    if (event instanceof UnwindEvent.Throw e && e.origin() == UnwindEvent.Origin.CXX) {
      alive.add(e.exception());
      Note.Thrown note = describe(e.exception());
      if (!note.equals(bare(e.exception()))) {
        out.accept(note);
      }
    } else if (event instanceof UnwindEvent.Rethrow e && e.fromPointer()) {
      // make_exception_ptr creates an exception without a throw.
      if (alive.add(e.exception())) {
        out.accept(describe(e.exception()));
      }
    } else if (event instanceof UnwindEvent.Release e) {
      alive.remove(e.exception());
    } else if (event instanceof MachineEvent.Unload) {
      layouts.clear();
      messages.forget();
    }
  }

  private void dropping(long exception) {
    if (alive.contains(exception)
        && field(exception, HeaderLayout.Part.REFERENCE_COUNT).equals(Optional.of(1L))) {
      freed(exception);
    }
  }

  private void freed(long exception) {
    if (alive.remove(exception)) {
      out.accept(new Note.Freed(exception));
    }
  }

  private static Note.Thrown bare(long exception) {
    return new Note.Thrown(exception, null, null, 0);
  }

  private Note.Thrown describe(long exception) {
    // A runtime in the guest is seen as it enters __cxa_throw, before it has filled in the header.
    long type =
        field(exception, HeaderLayout.Part.TYPE)
            .orElseGet(() -> new FunctionEntry(guest).argument(1));
    return ifWellFormed(
            () -> Optional.of(read(exception, layouts.computeIfAbsent(type, this::lay))))
        .orElse(bare(exception));
  }

  private Note.Thrown read(long exception, Layout layout) {
    long object = exception + objectOffset();
    int word = guest.isa().wordSize();
    Function<Adjustment, Long> base = way -> way.apply(guest.memory(), guest.isa(), object, 0);
    // A nested_exception is a pointer to its vtable and an exception_ptr, which points to the
    // object.
    long nested =
        layout.nested().map(base).map(at -> guest.memory().read(at + word, word)).orElse(0L);
    Optional<String> message =
        ifWellFormed(
            () ->
                layout.exception().isPresent()
                    ? layout.exception().map(base).flatMap(messages::what)
                    : messages.text(layout.name(), object));
    return new Note.Thrown(
        exception,
        message.orElse(null),
        messages.number(layout.name(), object).orElse(null),
        nested == 0 ? 0 : nested - objectOffset());
  }

  private Layout lay(long address) {
    TypeInfo type = types.read(address);
    Map<String, ClassType> classes =
        noteClasses(type instanceof TypeInfo.Pointer pointer ? pointer.pointee() : type);
    CatchMatcher matcher = new CatchMatcher(TypeIdentity.BY_NAME);
    Function<String, Optional<Adjustment>> way =
        base -> Optional.ofNullable(classes.get(base)).flatMap(each -> matcher.match(each, type));
    return new Layout(type.name(), way.apply(EXCEPTION), way.apply(NESTED));
  }

  /** A class and its bases, by their names. */
  private Map<String, ClassType> noteClasses(TypeInfo type) {
    Map<String, ClassType> classes = new HashMap<>();
    Deque<TypeInfo> pending = new ArrayDeque<>(List.of(type));
    while (!pending.isEmpty() && classes.size() < MAX_CLASSES) {
      if (pending.remove() instanceof ClassType each && classes.put(each.name(), each) == null) {
        List<TypeInfo.Base> bases = each.bases().stream().limit(MAX_CLASSES).toList();
        bases.forEach(base -> pending.add(base.type()));
        if (!bases.isEmpty() && notedClasses.add(each.name())) {
          out.accept(
              new Note.Bases(
                  each.name(),
                  bases.stream().map(b -> new Note.Base(b.type().name(), !b.isPublic())).toList()));
        }
      }
    }
    return classes;
  }

  /** Empty until a C++ library has filled in the header. */
  private Optional<Long> field(long exception, HeaderLayout.Part part) {
    Isa isa = guest.isa();
    return ifWellFormed(
        () ->
            Optional.ofNullable(CxxLibrary.ofClass(isa, guest.memory().read(exception, Long.BYTES)))
                .map(library -> exception + library.layout(isa).offset(part))
                .map(address -> guest.memory().read(address, isa.wordSize())));
  }

  /** It is the same in both libraries. */
  private int objectOffset() {
    return CxxLibrary.LIBSTDCXX.layout(guest.isa()).offset(HeaderLayout.Part.OBJECT);
  }

  @Override
  public void close() {
    messages.close();
  }
}
