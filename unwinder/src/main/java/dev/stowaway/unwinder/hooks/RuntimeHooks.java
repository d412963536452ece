package dev.stowaway.unwinder.hooks;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.cfi.RegisteredFrames;
import dev.stowaway.abi.cxx.AbiFunction;
import dev.stowaway.abi.guest.Guest;
import dev.stowaway.abi.guest.LoadedObject;
import dev.stowaway.abi.guest.Symbol;
import dev.stowaway.abi.memory.Memory;
import dev.stowaway.unwinder.call.CallFrame;
import dev.stowaway.unwinder.call.Continuation;
import dev.stowaway.unwinder.call.RuntimeCode;
import dev.stowaway.unwinder.record.Arena;
import dev.stowaway.unwinder.unwind.FrameRegistration;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The runtime's fixed place in one guest: its memory, its code, and the functions it replaces. */
public final class RuntimeHooks {
  private final Guest guest;
  private final Arena arena;
  private final RuntimeCode code;
  private final RegisteredFrames registered;
  private final long maxFrames;
  private final Supplier<ExceptionRuntime> runtime;

  /**
   * Maps the runtime's memory, and routes the guest's calls to a runtime. All exception state is in
   * the guest, so the supplier is free to give a new runtime for each call.
   */
  public RuntimeHooks(Guest guest, long maxFrames, Supplier<ExceptionRuntime> runtime) {
    requireSymbols(guest.code().objects().get(0));
    this.guest = guest;
    this.maxFrames = maxFrames;
    this.runtime = runtime;
    arena = Arena.map(guest);
    code = RuntimeCode.map(guest);
    registered = new RegisteredFrames(guest.isa(), guest.memory());
    guest.onLoad(this::intercept);
    for (Continuation place : Continuation.values()) {
      guest.intercept(
          code.addressOf(place), () -> runtime.get().enter(EntryPoint.of(place), place.hasFrame()));
    }
    guest.onThreadStart(() -> runtime.get().startThread());
    guest.onBadJump(target -> arena.isRecord(target) && runtime.get().returnInto(target));
  }

  /** Whether an object holds Stowaway's native runtime. Stripping leaves only its section. */
  public static boolean hasNativeRuntime(LoadedObject object) {
    return object.symbol("stowaway_records").isPresent()
        || object.section("stowaway_stubs_section").isPresent();
  }

  private void intercept(LoadedObject object) {
    if (hasNativeRuntime(object)) {
      // Its exception_ptr is not intercepted, and reads a header that Java does not write.
      throw new StowawayException(
          "%s holds the native runtime, which a Java scheme cannot replace; to run that runtime, use --scheme stock"
              .formatted(object.name()));
    }
    Set<AbiFunction.Level> levels = AbiFunction.Level.in(object, guest.isa());
    for (AbiFunction function : AbiFunction.values()) {
      if (levels.contains(function.level())) {
        for (String name : function.symbols()) {
          object.symbol(name).ifPresent(symbol -> intercept(object, function, symbol));
        }
      }
    }
  }

  private void intercept(LoadedObject object, AbiFunction function, Symbol symbol) {
    EntryPoint.of(function)
        .ifPresent(
            entry -> guest.intercept(symbol.pointer(), () -> runtime.get().enter(entry, false)));
    // libunwind's __register_frame takes one FDE, and its __register_frame_info does nothing.
    boolean libunwind = AbiFunction.REGISTER_FDE.isDefinedIn(object);
    if (!libunwind || !symbol.name().contains("register_frame")) {
      EntryPoint.ofRegistration(function)
          .ifPresent(step -> guest.intercept(symbol.pointer(), () -> step.accept(registration())));
    }
  }

  private FrameRegistration registration() {
    return new FrameRegistration(new CallFrame(guest, code, false), guest.code(), registered);
  }

  /** A program with exception tables names its unwinder's functions, unless they were removed. */
  private static void requireSymbols(LoadedObject program) {
    boolean named =
        Stream.of(
                AbiFunction.CXX_PERSONALITY,
                AbiFunction.C_PERSONALITY,
                AbiFunction.COMPACT_PERSONALITY,
                AbiFunction.RAISE_EXCEPTION,
                AbiFunction.RESUME)
            .anyMatch(function -> function.isNamedIn(program));
    boolean hasTables =
        Stream.of(".gcc_except_table", ".ARM.extab")
            .anyMatch(name -> program.section(name).isPresent());
    if (!named && hasTables) {
      throw new StowawayException(
          "%s is stripped of the symbols to intercept, such as __cxa_throw; link it without -s and do not strip it, or use --scheme stock"
              .formatted(program.name()));
    }
  }

  /** See {@link RuntimeCode#catchAllAt}. */
  public long catchAllAt(long pc) {
    return code.catchAllAt(pc);
  }

  /**
   * Whether the runtime runs in place of a function, in an object that has the function's level.
   */
  public static boolean replaces(AbiFunction function) {
    return EntryPoint.of(function).isPresent();
  }

  public Arena arena() {
    return arena;
  }

  /** The address of a signal handler that puts the runtime to the test. */
  public long addressOf(InjectedHandler handler) {
    return code.addressOf(handler.entry());
  }

  Memory globalsHandler() {
    return new Memory() {
      @Override
      public long read(long address, int size) {
        return runtime.get().globals().read(address, size);
      }

      @Override
      public void write(long address, int size, long value) {
        runtime.get().globals().write(address, size, value);
      }
    };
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

  RegisteredFrames registered() {
    return registered;
  }
}
