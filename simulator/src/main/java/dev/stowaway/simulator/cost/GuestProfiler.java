package dev.stowaway.simulator.cost;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.cxx.AbiFunction;
import dev.stowaway.abi.event.Outcome;
import dev.stowaway.abi.guest.ExecutionContext;
import dev.stowaway.abi.guest.FunctionEntry;
import dev.stowaway.abi.guest.Guest;
import dev.stowaway.abi.guest.LoadedObject;
import dev.stowaway.abi.guest.Symbol;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.emulator.cpu.BlockObserver;
import dev.stowaway.emulator.disassembly.Disassembler;
import dev.stowaway.simulator.observe.AbiCall;
import dev.stowaway.simulator.observe.AbiListener;
import dev.stowaway.simulator.run.Instrument;
import dev.stowaway.simulator.run.Run;
import dev.stowaway.unwinder.record.Operation;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Counts what a runtime in the guest does in one run. Each basic block is charged to the call into
 * the runtime that it runs under, unless the runtime has called out to the allocator or to an
 * exception's destructor.
 */
public final class GuestProfiler implements Instrument {
  /** The C allocator, and operator new and delete for both sizes of size_t. */
  private static final List<String> ALLOCATOR =
      List.of(
          "malloc calloc realloc free aligned_alloc memalign posix_memalign _Znwm _Znwj _Znam _Znaj _ZdlPv _ZdlPvm _ZdlPvj _ZdaPv"
              .split(" ", -1));

  /** A Cortex-M has no register for the thread pointer, so compilers call this function for it. */
  private static final String READ_THREAD_POINTER = "__aeabi_read_tp";

  /** Code that runs further than this under a call is on another stack. */
  private static final long MAX_DEPTH = 64 << 10;

  private static final int DESTRUCTOR_ARGUMENT = 2;
  private static final GuestCounts ONE_CALL = new GuestCounts(1, 0, 0, 0, 0);

  /** The part of a stack under one call. */
  private sealed interface Span {
    long cfa();
  }

  /**
   * A call into the runtime.
   *
   * @param base the CFA of the call whose work this is: its own, or that of one around it
   */
  private record Inside(AbiCall call, Operation operation, long base) implements Span {
    @Override
    public long cfa() {
      return call.cfa();
    }
  }

  /** A call out of the runtime. */
  private record Outside(long cfa, long returnAddress) implements Span {}

  private final Map<Operation, GuestCounts> counts = new EnumMap<>(Operation.class);
  private final Set<Symbol> functions = new HashSet<>();
  private @Nullable Watch watch;

  /** The counts since the last time that they were taken. */
  public Map<Operation, GuestCounts> take() {
    Map<Operation, GuestCounts> taken = new EnumMap<>(counts);
    counts.clear();
    return taken;
  }

  /** The size of all functions in which any counted instruction lay, the C library's included. */
  public long bytesOfFunctionsRun() {
    return functions.stream().mapToLong(Symbol::size).sum();
  }

  @Override
  public void started(Run run) {
    run.machine().observeBlocks(watchCalls(run));
  }

  /** Starts to follow the calls. Instructions are counted once the result is given the blocks. */
  BlockObserver watchCalls(Run run) {
    watch = new Watch(run.guest());
    run.guest().onLoad(watch::loaded);
    run.runtime().observer().listen(watch);
    return watch;
  }

  @Override
  public void ended(Run run, Outcome outcome) {
    if (watch != null) {
      watch.disassembler.close();
    }
  }

  private final class Watch implements AbiListener, BlockObserver {
    private final Guest guest;
    private final Isa isa;
    private final Disassembler disassembler;
    private final Map<AddressRange, BlockContents> contents = new HashMap<>();
    private final Set<Long> notRuntime = new HashSet<>();

    /** For each thread that has any, oldest first. */
    private final Map<ExecutionContext, List<Span>> spans = new HashMap<>();

    private long threadPointerFunction = -1;

    /**
     * The call that the running block is charged to, and the stack pointer at the block's start.
     */
    private @Nullable Inside charged;

    private long blockStack;

    Watch(Guest guest) {
      this.guest = guest;
      isa = guest.isa();
      disassembler = Disassembler.of(isa);
    }

    void loaded(LoadedObject object) {
      // Another object may have lain at these addresses.
      contents.clear();
      for (String name : ALLOCATOR) {
        Stream.of(name, "__wrap_" + name)
            .flatMap(each -> object.symbol(each).stream())
            .forEach(symbol -> notRuntime.add(symbol.address()));
      }
      if (isa == Isa.CORTEX_M) {
        object
            .symbol(READ_THREAD_POINTER)
            .ifPresent(symbol -> threadPointerFunction = symbol.pointer());
      }
    }

    @Override
    public void entered(AbiCall call) {
      AbiFunction function = call.function();
      if (function == AbiFunction.THROW || function == AbiFunction.INIT_PRIMARY_EXCEPTION) {
        notRuntime.add(
            isa.instructionAddress(new FunctionEntry(guest).argument(DESTRUCTOR_ARGUMENT)));
      }
      Inside span;
      if (spanAt(stackPointer()) instanceof Inside outer) {
        span = new Inside(call, outer.operation, outer.base);
      } else if (function == AbiFunction.ALLOCATE_EXCEPTION) {
        span = new Inside(call, Operation.THROW, call.cfa());
      } else {
        span = new Inside(call, Operation.of(function), call.cfa());
        counts.merge(span.operation, ONE_CALL, GuestCounts::plus);
      }
      spans.computeIfAbsent(guest.context(), unused -> new ArrayList<>()).add(span);
      charge();
    }

    @Override
    public void left(AbiCall call) {
      for (List<Span> ofThread : spans.values()) {
        ofThread.removeIf(span -> span instanceof Inside inside && inside.call.equals(call));
      }
      // An exception or a longjmp may have left a call out of the runtime for good.
      ofThread()
          .removeIf(
              span ->
                  span instanceof Outside
                      && span.cfa() <= call.cfa()
                      && call.cfa() - span.cfa() < MAX_DEPTH
                      && !isWithinOther(span));
      spans.values().removeIf(List::isEmpty);
      charge();
    }

    /** Whether a call out belongs to a call into the runtime that goes on. */
    private boolean isWithinOther(Span outside) {
      return ofThread().stream()
          .anyMatch(span -> span instanceof Inside && holds(span, outside.cfa()));
    }

    @Override
    public void entering(long pointer) {
      charged = null;
      if (spans.isEmpty()) {
        return;
      }
      long address = isa.instructionAddress(pointer);
      Span span = spanAt(stackPointer());
      if (span instanceof Outside outside
          && outside.returnAddress == address
          && outside.cfa == stackPointer()) {
        ofThread().remove(span);
      } else if (span instanceof Inside && notRuntime.contains(address)) {
        FunctionEntry entry = new FunctionEntry(guest);
        ofThread().add(new Outside(entry.cfa(), isa.instructionAddress(entry.returnAddress())));
      }
      charge();
    }

    @Override
    public void ran(AddressRange code) {
      if (charged == null) {
        return;
      }
      BlockContents block = contents.computeIfAbsent(code, this::decode);
      // A block that returns has given back what it pushed; any other leaves it for the next to
      // see.
      long lowest = stackPointer() < blockStack ? blockStack : blockStack - block.pushed();
      long reads = block.threadPointerReads() + (code.start() == threadPointerFunction ? 1L : 0L);
      counts.merge(
          charged.operation,
          new GuestCounts(
              0, block.instructions(), block.atomicOperations(), reads, charged.base - lowest),
          GuestCounts::plus);
    }

    private void charge() {
      blockStack = stackPointer();
      charged = spanAt(blockStack) instanceof Inside inside ? inside : null;
    }

    /** The innermost that holds a stack pointer. After a tail call, that is the newest. */
    private @Nullable Span spanAt(long stackPointer) {
      Span innermost = null;
      for (Span span : ofThread()) {
        if (holds(span, stackPointer) && (innermost == null || span.cfa() <= innermost.cfa())) {
          innermost = span;
        }
      }
      return innermost;
    }

    private static boolean holds(Span span, long stackPointer) {
      return span.cfa() >= stackPointer && span.cfa() - stackPointer < MAX_DEPTH;
    }

    private List<Span> ofThread() {
      return spans.getOrDefault(guest.context(), new ArrayList<>());
    }

    private long stackPointer() {
      return guest.registers().get(isa.registers().stackPointer());
    }

    private BlockContents decode(AddressRange code) {
      long address = isa.instructionAddress(code.start());
      guest.code().symbolAt(address).ifPresent(functions::add);
      byte[] bytes = new byte[(int) code.size()];
      for (int i = 0; i < bytes.length; i++) {
        bytes[i] = (byte) guest.memory().read(address + i, 1);
      }
      return BlockContents.of(isa, disassembler.disassemble(bytes, code.start()));
    }
  }
}
