package dev.stowaway.unwinder.runtime;

import dev.stowaway.abi.Limit;
import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.cxx.CxxLibrary;
import dev.stowaway.abi.guest.Guest;
import dev.stowaway.abi.guest.LoadedObject;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The runtime's fixed place in one guest: its memory, its code, and its intercepts. */
public final class Installation {
  private final Guest guest;
  private final Arena arena;
  private final RuntimeCode code;
  private final long maxFrames;

  public Installation(Guest guest) {
    this(guest, Limit.WALK_DEPTH.usual());
  }

  /** Maps the runtime's memory. Nothing is intercepted until {@link #connect}. */
  public Installation(Guest guest, long maxFrames) {
    requireSymbols(guest.code().objects().get(0));
    this.guest = guest;
    this.maxFrames = maxFrames;
    arena = Arena.map(guest);
    code = RuntimeCode.map(guest);
  }

  /**
   * Routes the guest's calls to a runtime. All exception state is in the guest, so the supplier is
   * free to give a new runtime for each call.
   */
  public void connect(Supplier<ExceptionRuntime> runtime) {
    guest.onLoad(object -> intercept(object, runtime));
    for (Continuation place : Continuation.values()) {
      guest.intercept(code.addressOf(place), () -> runtime.get().enter(place));
    }
    guest.onThreadStart(() -> runtime.get().startThread());
    guest.onBadJump(target -> arena.isRecord(target) && runtime.get().returnInto(target));
  }

  private void intercept(LoadedObject object, Supplier<ExceptionRuntime> runtime) {
    for (EntryPoint entry : EntryPoint.candidatesIn(object, guest.isa())) {
      object
          .symbol(entry.symbol())
          .ifPresent(symbol -> guest.intercept(symbol.pointer(), () -> runtime.get().enter(entry)));
    }
  }

  /** A program with exception tables names a personality routine, unless that name was removed. */
  private static void requireSymbols(LoadedObject program) {
    boolean named =
        Stream.of(
                CxxLibrary.PERSONALITY,
                CxxLibrary.C_PERSONALITY,
                "__aeabi_unwind_cpp_pr0",
                "__aeabi_unwind_cpp_pr1")
            .anyMatch(name -> program.symbol(name).isPresent() || program.imports(name));
    boolean hasTables =
        Stream.of(".gcc_except_table", ".ARM.extab")
            .anyMatch(name -> program.section(name).isPresent());
    if (!named && hasTables) {
      throw new StowawayException(
          "%s is stripped of the symbols to intercept, such as __cxa_throw; link it without -s and do not strip it, or use --scheme stock"
              .formatted(program.name()));
    }
  }

  public Arena arena() {
    return arena;
  }

  /** The address of a signal handler that puts the runtime to the test. */
  public long addressOf(Probe probe) {
    return code.addressOf(probe.entry());
  }

  long maxFrames() {
    return maxFrames;
  }

  Guest guest() {
    return guest;
  }

  RuntimeCode code() {
    return code;
  }
}
