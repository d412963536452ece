package dev.stowaway.simulator.run;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.bytes.Lazy;
import dev.stowaway.abi.cxx.AbiFunction;
import dev.stowaway.abi.guest.Guest;
import dev.stowaway.abi.guest.LoadedObject;
import dev.stowaway.abi.isa.ExceptionAbi;
import dev.stowaway.simulator.observe.AbiObserver;
import dev.stowaway.unwinder.frames.StackInspector;
import dev.stowaway.unwinder.hooks.RuntimeHooks;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** The program's own runtime, which is only watched. */
public final class StockRuntime implements GuestRuntime {
  /** Every propagation starts in one of these; libgcc's rethrow goes on to the first. */
  private static final List<String> RAISERS =
      List.of(AbiFunction.RAISE_EXCEPTION.symbol(), AbiFunction.FORCED_UNWIND.symbol());

  private final Guest guest;
  private final StackInspector inspector;
  private final Lazy<AbiObserver> observer;
  private long throwCount;
  private long threadLocalAccesses;

  StockRuntime(Guest guest, Runnable onThrow) {
    LoadedObject program = guest.code().objects().get(0);
    if (isFreestanding(program)) {
      throw new StowawayException(
          "%s is a lesson's binary, which has no runtime of its own for stock to use; choose another scheme, such as tls"
              .formatted(program.name()));
    }
    this.guest = guest;
    inspector = StackInspector.plain(guest);
    observer = new Lazy<>(() -> new AbiObserver(guest, inspector, Optional.empty()));
    Runnable thrown =
        () -> {
          throwCount++;
          onThrow.run();
        };
    guest.onLoad(
        object -> {
          listen(object, raisers(object), thrown);
          // Stowaway's own runtime finds that block by the stack, not the thread.
          if (!RuntimeHooks.hasNativeRuntime(object)) {
            listen(object, AbiFunction.GET_GLOBALS.symbols(), () -> threadLocalAccesses++);
          }
        });
  }

  private void listen(LoadedObject object, List<String> functions, Runnable listener) {
    object.addressesOf(functions).forEach(address -> guest.listenAt(address, listener));
  }

  /** Whether a program is a lesson's binary, whose runtime is only stubs. */
  static boolean isFreestanding(LoadedObject program) {
    return program.symbol("stowaway_freestanding").isPresent();
  }

  /** Under EHABI a rethrow has a way of its own. In the native runtime each entry point has. */
  private List<String> raisers(LoadedObject object) {
    if (RuntimeHooks.hasNativeRuntime(object)) {
      return Stream.concat(
              RAISERS.stream(),
              Stream.of(
                      AbiFunction.THROW,
                      AbiFunction.RETHROW,
                      AbiFunction.RETHROW_EXCEPTION,
                      AbiFunction.RESUME_OR_RETHROW)
                  .flatMap(function -> function.symbols().stream()))
          .toList();
    }
    return guest.isa().exceptionAbi() == ExceptionAbi.EHABI
        ? Stream.concat(RAISERS.stream(), AbiFunction.RESUME_OR_RETHROW.symbols().stream()).toList()
        : RAISERS;
  }

  @Override
  public AbiObserver observer() {
    return observer.get();
  }

  @Override
  public StackInspector inspector() {
    return inspector;
  }

  @Override
  public BooleanSupplier watchCleanups() {
    AbiObserver watching = observer();
    return () -> watching.stateHere().unwinding().findAny().isPresent();
  }

  @Override
  public RuntimeCounts statistics() {
    return RuntimeCounts.inGuest(throwCount, threadLocalAccesses);
  }
}
