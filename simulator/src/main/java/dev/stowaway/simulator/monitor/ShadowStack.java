package dev.stowaway.simulator.monitor;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.event.Event;
import dev.stowaway.abi.event.MachineEvent;
import dev.stowaway.abi.event.Outcome;
import dev.stowaway.abi.event.UnwindEvent;
import dev.stowaway.abi.guest.FunctionEntry;
import dev.stowaway.abi.guest.Guest;
import dev.stowaway.abi.guest.LoadedObject;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.abi.memory.MemoryFault;
import dev.stowaway.emulator.cpu.BlockObserver;
import dev.stowaway.emulator.disassembly.Disassembler;
import dev.stowaway.simulator.run.JavaRuntime;
import dev.stowaway.simulator.run.Run;
import dev.stowaway.traces.names.Names;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * {@link Invariant#SHADOW_STACK}: a model of x86's CET and Arm's GCS. A call pushes its return
 * address, and a return must go there. The kernel and the C library are taken to do their part, and
 * so is the Java unwinder. docs/shadow-stack.md has the source of each rule.
 */
public final class ShadowStack implements Rule, BlockObserver {
  /** Four times what Linux gives an x86-64 thread with the usual stack of 8 MiB. */
  private static final int MAX_DEPTH = 1 << 22;

  private static final List<String> SAVE_CONTEXT =
      List.of("setjmp", "_setjmp", "__sigsetjmp", "getcontext", "swapcontext");

  /** Takes what the hardware would have stopped, and the instruction. */
  interface Fault {
    void report(String detail, long pc);
  }

  /** An entry. The stacks of a context and of its thread share the entries that they both have. */
  private static final class Call {
    final long returnAddress;
    final long cfa;
    final @Nullable Call caller;
    final int depth;
    boolean isSignal;

    /** In a call of setcontext or swapcontext, the context that it enters. */
    long enters;

    Call(long returnAddress, long cfa, @Nullable Call caller) {
      this.returnAddress = returnAddress;
      this.cfa = cfa;
      this.caller = caller;
      depth = caller == null ? 1 : caller.depth + 1;
    }

    Place place() {
      return new Place(returnAddress, cfa);
    }
  }

  private record Place(long pc, long stackPointer) {}

  private static final class ThreadState {
    @Nullable Call top;

    /** Whether guest code has tested for a shadow stack since the last landing. */
    boolean asked;

    boolean landedWithoutPopping;
    boolean landedByJava;
  }

  private final Run run;
  private final Guest guest;
  private final Isa isa;
  private final Fault fault;
  private final Consumer<String> undecided;
  private final Disassembler disassembler;
  private final Map<AddressRange, BlockEnd> blocks = new HashMap<>();
  private final Map<Integer, ThreadState> threads = new HashMap<>();

  // The calls of setjmp and its like, by where they return and by their buffer.
  private final Map<Place, Call> savedByPlace = new HashMap<>();
  private final Map<Long, Call> savedByBuffer = new HashMap<>();

  /** The hardware would have ended the process, or the model has lost track. */
  private boolean over;

  ShadowStack(Run run, Fault fault, Consumer<String> undecided) {
    this.run = run;
    this.fault = fault;
    this.undecided = undecided;
    guest = run.guest();
    isa = guest.isa();
    if (!existsOn(isa)) {
      throw new StowawayException(
          "%s has no shadow stack; leave out --shadow-stack, or use arm64 or x86-64"
              .formatted(isa));
    }
    disassembler = Disassembler.of(isa);
    run.machine().observeBlocks(this);
    run.machine().afterIntercept(this::javaRan);
    guest.onLoad(this::loaded);
  }

  public static boolean existsOn(Isa isa) {
    return isa == Isa.ARM64 || isa == Isa.X86_64;
  }

  private void loaded(LoadedObject object) {
    // Another object may have lain at these addresses.
    blocks.clear();
    object.addressesOf(SAVE_CONTEXT).forEach(at -> guest.listenAt(at, this::saveContext));
    object.addressesOf(List.of("setcontext")).forEach(at -> guest.listenAt(at, () -> enter(0)));
    object.addressesOf(List.of("swapcontext")).forEach(at -> guest.listenAt(at, () -> enter(1)));
  }

  private void saveContext() {
    Call call = thread().top;
    if (call != null) {
      savedByPlace.put(call.place(), call);
      savedByBuffer.put(new FunctionEntry(guest).argument(0), call);
    }
  }

  private void enter(int argument) {
    // A context whose function has returned jumps to setcontext with nothing on its stack.
    Call call = Optional.ofNullable(thread().top).orElseGet(() -> push(0));
    call.enters = new FunctionEntry(guest).argument(argument);
  }

  @Override
  public void ran(AddressRange code) {
    if (over) {
      return;
    }
    BlockEnd end = blocks.get(code);
    if (end == null) {
      end = BlockEnd.of(guest, disassembler, code);
      // Generated code may be replaced at any time.
      if (guest.code().isText(code.start())) {
        blocks.put(code, end);
      }
    }
    ThreadState thread = thread();
    thread.asked |= end.asks();
    if (end.kind() == BlockEnd.Kind.CALL) {
      push(code.end());
    } else if (end.kind() != BlockEnd.Kind.OTHER) {
      Place to = new Place(target(end), stackPointer());
      if (!changesContext(thread, to, end.kind()) && end.kind() == BlockEnd.Kind.RETURN) {
        returnTo(to.pc, end.pc());
      }
    }
  }

  private long target(BlockEnd end) {
    return end.register() == BlockEnd.ON_STACK
        ? guest.memory().read(stackPointer() - Long.BYTES, Long.BYTES)
        : isa.stripSignature(guest.registers().get(end.register()));
  }

  /** Does what a C library with support for shadow stacks does in longjmp and setcontext. */
  private boolean changesContext(ThreadState thread, Place to, BlockEnd.Kind kind) {
    Call top = thread.top;
    long context = top == null ? 0 : top.enters;
    if (kind == BlockEnd.Kind.RETURN && (top == null || context == 0 || top.place().equals(to))) {
      return false;
    }
    Call saved = savedByBuffer.get(context);
    saved = saved != null && saved.cfa == to.stackPointer ? saved : savedByPlace.get(to);
    if (saved != null) {
      // ARM64's swapcontext resumes in itself, and has yet to return.
      thread.top = saved.returnAddress == to.pc ? saved.caller : saved;
    } else if (context != 0) {
      // makecontext gives a context a shadow stack of its own, with one entry.
      thread.top = null;
      pushAtEntry();
    }
    return saved != null || context != 0;
  }

  private Call push(long returnAddress) {
    ThreadState thread = thread();
    Call call = new Call(returnAddress, new FunctionEntry(guest).cfa(), thread.top);
    if (call.depth > MAX_DEPTH) {
      giveUp("the model of the shadow stack has room for %d calls".formatted(MAX_DEPTH));
    }
    thread.top = call;
    return call;
  }

  private Call pushAtEntry() {
    try {
      return push(new FunctionEntry(guest).returnAddress());
    } catch (MemoryFault noStack) {
      return push(0);
    }
  }

  private void returnTo(long target, long pc) {
    ThreadState thread = thread();
    Call top = thread.top;
    if (top != null && top.returnAddress == target) {
      thread.top = top.caller;
    } else if (thread.asked) {
      giveUp("the program adjusts its shadow stack in a way that the model cannot follow");
    } else {
      stop(
          "a return goes to %s, but the shadow stack %s%s"
              .formatted(
                  describe(target),
                  top == null ? "is empty" : "has " + describe(top.returnAddress),
                  thread.landedWithoutPopping ? "; the runtime did not pop it as it unwound" : ""),
          pc);
    }
  }

  /** An intercepted function has returned, jumped to another function or called one. */
  private void javaRan() {
    ThreadState thread = thread();
    Call top = thread.top;
    if (over || thread.landedByJava) {
      thread.landedByJava = false;
      return;
    }
    FunctionEntry entry = new FunctionEntry(guest);
    long pc = guest.registers().pc();
    if (top != null
        && stackPointer() == top.cfa
        && (isa == Isa.X86_64 || pc == entry.returnAddress())) {
      returnTo(pc, isa.withinCall(top.returnAddress));
    } else if (top == null || entry.cfa() != top.cfa) {
      pushAtEntry();
    }
  }

  @Override
  public void event(Event event) {
    if (over) {
      return;
    }
    if (event instanceof UnwindEvent.Landing landing) {
      land(landing);
    } else if (event instanceof MachineEvent.Signal signal && signal.handler() != 0) {
      // The kernel's token is left out, since only sigreturn reads it.
      pushAtEntry().isSignal = true;
    } else if (event instanceof MachineEvent.ThreadExit) {
      threads.remove(guest.threadId());
    }
  }

  /**
   * Pops an entry for each frame that was unwound. The emulated CPU tells guest code that there is
   * no shadow stack, so a runtime that has asked is trusted to pop when there is one.
   */
  private void land(UnwindEvent.Landing landing) {
    ThreadState thread = thread();
    thread.landedByJava = run.runtime() instanceof JavaRuntime;
    if (!thread.landedByJava && !thread.asked) {
      thread.landedWithoutPopping = true;
      return;
    }
    thread.asked = false;
    for (Call call = thread.top; call != null; call = call.caller) {
      if (call.caller != null
          && call.caller.cfa == landing.cfa()
          && (call.isSignal || isa.withinCall(call.returnAddress) == landing.pc())) {
        thread.top = call.caller;
        return;
      }
    }
    stop(
        "an exception lands for the call at %s, which is not on the shadow stack"
            .formatted(describe(landing.pc())),
        landing.pc());
  }

  @Override
  public void ended(Outcome outcome) {
    disassembler.close();
  }

  private void stop(String detail, long pc) {
    over = true;
    fault.report(detail, pc);
  }

  private void giveUp(String reason) {
    over = true;
    undecided.accept(reason);
  }

  private String describe(long address) {
    String where =
        guest.isExecutable(address)
            ? "in " + Names.function(run.runtime().inspector().code().nameAt(address - 1))
            : "(not code)";
    return "0x%x %s".formatted(address, where);
  }

  private ThreadState thread() {
    return threads.computeIfAbsent(guest.threadId(), unused -> new ThreadState());
  }

  private long stackPointer() {
    return guest.registers().get(isa.registers().stackPointer());
  }
}
