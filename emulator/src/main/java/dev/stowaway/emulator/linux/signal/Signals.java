package dev.stowaway.emulator.linux.signal;

import static dev.stowaway.emulator.linux.process.SignalInfo.bit;

import dev.stowaway.abi.event.MachineEvent;
import dev.stowaway.abi.event.Outcome;
import dev.stowaway.abi.memory.MemoryFault;
import dev.stowaway.emulator.RunEnded;
import dev.stowaway.emulator.breaker.Breakers;
import dev.stowaway.emulator.cpu.Cpu;
import dev.stowaway.emulator.linux.abi.Errno;
import dev.stowaway.emulator.linux.abi.SignalFrame;
import dev.stowaway.emulator.linux.abi.SignalFrame.Cause;
import dev.stowaway.emulator.linux.process.GuestProcess;
import dev.stowaway.emulator.linux.process.LinuxThread;
import dev.stowaway.emulator.linux.process.PendingSignals;
import dev.stowaway.emulator.linux.process.SignalInfo;
import dev.stowaway.emulator.linux.process.ThreadSignals;
import dev.stowaway.emulator.memory.Mapping.Origin;
import dev.stowaway.emulator.memory.Pages;
import dev.stowaway.emulator.platform.SignalControl;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.OptionalLong;
import java.util.function.BiPredicate;

/** The sending and delivery of signals, as {@code signal(7)} describes them. */
public final class Signals implements SignalControl {
  /** The kernel's {@code struct sigaction}. */
  record SignalAction(long handler, long flags, long restorer, long mask) {
    static final SignalAction DEFAULT = new SignalAction(SIG_DFL, 0, 0, 0);

    boolean has(long flag) {
      return (flags & flag) != 0;
    }

    boolean catches() {
      return handler != SIG_DFL && handler != SIG_IGN;
    }
  }

  public static final long UNBLOCKABLE = bit(SignalInfo.SIGKILL) | bit(SignalInfo.SIGSTOP);

  private static final long SIG_DFL = 0;
  private static final long SIG_IGN = 1;
  private static final long SA_SIGINFO = 4;
  private static final long SA_RESTORER = 0x0400_0000;
  private static final long SA_ONSTACK = 0x0800_0000;
  private static final long SA_RESTART = 0x1000_0000;
  private static final long SA_NODEFER = 0x4000_0000;
  private static final long SA_RESETHAND = 0x8000_0000L;

  /** SA_NOCLDSTOP and SA_NOCLDWAIT, which only concern child processes. */
  private static final long SA_CHILDREN = 3;

  static final long KNOWN_FLAGS =
      SA_CHILDREN | SA_SIGINFO | SA_RESTORER | SA_ONSTACK | SA_RESTART | SA_NODEFER | SA_RESETHAND;

  /** SIGCHLD to SIGURG, and SIGWINCH. Stop signals are ignored because nothing could resume us. */
  private static final long IGNORED_BY_DEFAULT = (bit(24) - bit(17)) | bit(28);

  private static final long FAULTS =
      bit(SignalInfo.SIGSEGV) | bit(SignalInfo.SIGBUS) | bit(SignalInfo.SIGFPE);

  private final GuestProcess process;
  private final Cpu cpu;
  private final SignalAction[] actions = new SignalAction[SignalInfo.SIGRTMAX + 1];

  /** Signals for the process that every thread has blocked. */
  private final PendingSignals shared = new PendingSignals();

  private long ignored = IGNORED_BY_DEFAULT;
  private BiPredicate<Integer, byte[]> filter = (number, info) -> true;

  public Signals(GuestProcess process) {
    this.process = process;
    this.cpu = process.cpu;
    Arrays.fill(actions, SignalAction.DEFAULT);
    if (process.abi.signalFrame().kernelHasTrampoline()) {
      mapTrampoline();
    }
  }

  private void mapTrampoline() {
    long start = process.space.layout().signalTrampoline();
    if (process.space.mappingAt(start).isEmpty()) {
      byte[] trampoline = process.abi.signalFrame().trampoline();
      process.space.map(start, start + Pages.SIZE, Pages.CODE, Origin.anonymous("[sigpage]"));
      process.memory.load(start, ByteBuffer.wrap(trampoline));
    }
  }

  /** Asks before each signal whether the thread is to get it, as ptrace(2) asks a tracer. */
  public void filterWith(BiPredicate<Integer, byte[]> newFilter) {
    filter = newFilter;
  }

  public boolean hasHandler(int number) {
    return actions[number].catches();
  }

  SignalAction action(int number) {
    return actions[number];
  }

  void setAction(int number, SignalAction action) {
    actions[number] = action;
    ignored &= ~bit(number);
    if (action.catches()) {
      if ((bit(number) & FAULTS) != 0) {
        // The handler may return to the faulting instruction, or throw from it.
        cpu.enablePreciseFaults();
      }
    } else if (action.handler == SIG_IGN || (bit(number) & IGNORED_BY_DEFAULT) != 0) {
      ignored |= bit(number);
      shared.discard(bit(number));
      process.scheduler.threads().forEach(thread -> thread.signals.pending.discard(bit(number)));
    }
  }

  public void sendToThread(LinuxThread thread, SignalInfo info) {
    if (!takenByBreaker(info) && (bit(info.number()) & ignored & ~thread.signals.blocked) == 0) {
      thread.signals.pending.add(info);
    }
  }

  /** Gives a signal to the oldest thread that does not block it. */
  public void sendToProcess(SignalInfo info) {
    if (takenByBreaker(info)) {
      return;
    }
    process.scheduler.threads().stream()
        .filter(thread -> (thread.signals.blocked & bit(info.number())) == 0)
        .findFirst()
        .ifPresentOrElse(thread -> sendToThread(thread, info), () -> shared.add(info));
  }

  /** Delivers a fault to the running thread at once. It cannot be blocked or ignored. */
  public void force(SignalInfo info, Cause cause) {
    if ((current().blocked & bit(info.number())) != 0) {
      throw kill(info);
    }
    enterHandler(info, actions[info.number()], cause);
  }

  /** Enters a handler from an interrupted system call, even if the signal is blocked. */
  public void interruptWith(SignalInfo info) {
    setMask(maskToRestore());
    enterHandler(info);
  }

  @Override
  public boolean blocksSignal(int number) {
    return (current().blocked & bit(number)) != 0;
  }

  @Override
  public void signal(int number, long handler) {
    mapTrampoline();
    enterHandler(SignalInfo.fromKernel(number), new SignalAction(handler, 0, 0, -1), Cause.NONE);
  }

  /** Sets the running thread's mask. */
  void setMask(long mask) {
    ThreadSignals thread = current();
    thread.blocked = mask & ~UNBLOCKABLE;
    while ((shared.mask() & ~thread.blocked) != 0) {
      thread.pending.add(shared.take(lowest(shared.mask() & ~thread.blocked)));
    }
    thread.pending.discard(ignored & ~thread.blocked);
  }

  /** Sets the mask at an address until the running system call is over. */
  public void setMaskForCall(long address, long size) {
    Errno.EINVAL.when(size != Long.BYTES);
    long mask = process.memory.read(address, Long.BYTES);
    current().suspendedMask = OptionalLong.of(current().blocked);
    setMask(mask);
  }

  long pendingFor(LinuxThread thread) {
    return thread.signals.pending.mask() | shared.mask();
  }

  /** Dequeues one of a set of signals without delivering it. One of them must be pending. */
  SignalInfo take(long set) {
    PendingSignals own = current().pending;
    PendingSignals source = (own.mask() & set) != 0 ? own : shared;
    return source.take(lowest(source.mask() & set));
  }

  /** Whether the signal that is to be delivered next lets an interrupted call start again. */
  public boolean restartsCalls() {
    return actions[lowest(current().pending.mask() & ~current().blocked)].has(SA_RESTART);
  }

  /** Enters the handlers of the running thread's pending signals. */
  public void deliver() {
    ThreadSignals thread = current();
    while (thread.hasDeliverable() || thread.suspendedMask.isPresent()) {
      if (thread.hasDeliverable()) {
        enterHandler(take(~thread.blocked));
      } else {
        setMask(maskToRestore());
      }
    }
  }

  /** Carries out {@code rt_sigreturn}, whose result is ignored. */
  long leaveHandler() {
    process.scheduler.current().registersReplaced = true;
    try {
      SignalFrame.Restored restored = process.abi.signalFrame().pop(cpu, process.memory);
      setMask(restored.mask());
      current().setStack(process, restored.stackAddress(), cpu.stackPointer());
    } catch (MemoryFault fault) {
      force(SignalInfo.fromKernel(SignalInfo.SIGSEGV), Cause.NONE);
    }
    return 0;
  }

  private void enterHandler(SignalInfo info) {
    enterHandler(info, actions[info.number()], Cause.NONE);
  }

  private void enterHandler(SignalInfo info, SignalAction action, Cause cause) {
    int number = info.number();
    byte[] infoBytes = info.bytes(process.wordSize);
    if (!filter.test(number, infoBytes)) {
      return;
    }
    if (!action.catches()) {
      throw kill(info);
    }
    ThreadSignals thread = current();
    long pc = cpu.registers().pc();
    long sp = cpu.stackPointer();
    boolean moves = action.has(SA_ONSTACK) && thread.canEnterAlternateStack(sp);
    long top = moves ? thread.alternateStackTop() : sp - cpu.isa().calls().redZone();
    var contents =
        new SignalFrame.Contents(
            number,
            infoBytes,
            action.has(SA_SIGINFO) || !action.has(SA_RESTORER),
            info.faultAddress(),
            cause,
            thread.describeStack(sp, process.wordSize),
            maskToRestore(),
            action.has(SA_RESTORER) ? action.restorer : process.space.layout().signalTrampoline());
    try {
      process.abi.signalFrame().push(cpu, process.memory, top, contents);
    } catch (MemoryFault noRoom) {
      SignalInfo overflow = SignalInfo.badAccess(noRoom.address(), false);
      if (number == SignalInfo.SIGSEGV) {
        throw kill(info);
      }
      force(overflow, Cause.STORE);
      return;
    }
    cpu.clearExclusiveMonitor();
    cpu.registers().jump(action.handler);
    setMask(thread.blocked | action.mask | (action.has(SA_NODEFER) ? 0 : bit(number)));
    if (action.has(SA_RESETHAND)) {
      setAction(number, SignalAction.DEFAULT);
    }
    report(number, pc, cpu.isa().instructionAddress(action.handler));
  }

  private boolean takenByBreaker(SignalInfo info) {
    Breakers breakers = process.scheduler.breakers();
    return breakers != null && breakers.signal(info.number());
  }

  private long maskToRestore() {
    ThreadSignals thread = current();
    long mask = thread.suspendedMask.orElse(thread.blocked);
    thread.suspendedMask = OptionalLong.empty();
    return mask;
  }

  private RunEnded kill(SignalInfo info) {
    long pc = cpu.registers().pc();
    report(info.number(), pc, 0);
    if (process.space.wasExhausted()) {
      // The guest died of an allocation that we refused.
      return RunEnded.atLimit(process.space.limitMessage());
    }
    String function = process.objects.code().nameAt(pc);
    return RunEnded.with(new Outcome.Killed(info.number(), pc, info.faultAddress(), function));
  }

  private void report(int number, long pc, long handler) {
    if (process.events.listening()) {
      process.events.accept(new MachineEvent.Signal(number, pc, handler));
    }
  }

  private ThreadSignals current() {
    return process.scheduler.current().signals;
  }

  private static int lowest(long mask) {
    return Long.numberOfTrailingZeros(mask) + 1;
  }
}
