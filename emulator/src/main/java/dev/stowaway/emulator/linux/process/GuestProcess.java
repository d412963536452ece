package dev.stowaway.emulator.linux.process;

import dev.stowaway.abi.event.EventSink;
import dev.stowaway.abi.event.MachineEvent;
import dev.stowaway.emulator.MachineConfig;
import dev.stowaway.emulator.cpu.Cpu;
import dev.stowaway.emulator.linux.abi.Errno;
import dev.stowaway.emulator.linux.abi.LinuxAbi;
import dev.stowaway.emulator.memory.AddressSpace;
import dev.stowaway.emulator.memory.GuestMemory;
import dev.stowaway.emulator.platform.LoadedObjects;
import dev.stowaway.emulator.platform.Platform;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.SplittableRandom;

/** The state of the one process, which all parts of the kernel share. */
public final class GuestProcess {
  public static final int PID = 1000;
  public static final int USER = 1000;

  private static final int PATH_MAX = 4096;

  public final LinuxAbi abi;
  public final Cpu cpu;
  public final AddressSpace space;
  public final GuestMemory memory;
  public final LoadedObjects objects;
  public final MachineConfig config;
  public final EventSink events;
  public final ProcessClock clock = new ProcessClock();
  public final Refusals refusals = new Refusals();
  public final Scheduler scheduler;
  public final int wordSize;

  private final SplittableRandom random;
  private boolean clockWasRead;

  public GuestProcess(LinuxAbi abi, Platform.Parts machine) {
    this.abi = abi;
    cpu = machine.cpu();
    space = machine.space();
    memory = space.memory();
    objects = machine.objects();
    config = machine.config();
    events = machine.events();
    wordSize = cpu.isa().wordSize();
    random = new SplittableRandom(config.seed());
    scheduler = new Scheduler(clock, machine.budget(), this::switchThreads, events);
  }

  /** From now on instructions take time in a lone thread too, since the guest could tell. */
  public void noteClockRead() {
    if (!clockWasRead && !scheduler.slicesAlways()) {
      clockWasRead = true;
      cpu.estimateInstructions();
    }
  }

  /** Charges the time of an entry to the kernel, and of the instructions that no slice counted. */
  public void enterKernel() {
    long instructions = clockWasRead ? cpu.estimateInstructions() : 0;
    scheduler.chargeTrap();
    clock.work(ProcessClock.KERNEL_ENTRY_NANOS + (scheduler.preemptive() ? 0 : instructions));
  }

  /** Returns the process's id. Fails unless given 0 or the id of one of its threads. */
  public int requireOwn(int pid) {
    Errno.ESRCH.when(pid != PID && scheduler.withTid(pid).isEmpty());
    return PID;
  }

  public byte[] randomBytes(int count) {
    byte[] bytes = new byte[count];
    random.nextBytes(bytes);
    return bytes;
  }

  /** Reads one of an array of words. */
  public long word(long address, int index) {
    return memory.read(address + (long) index * wordSize, wordSize);
  }

  public void setWord(long address, int index, long value) {
    memory.write(address + (long) index * wordSize, wordSize, value);
  }

  /** The number of the running system call. */
  public long callNumber() {
    return cpu.registers().get(abi.calls().numberRegister());
  }

  public String path(long address) {
    byte[] bytes = memory.readString(address, PATH_MAX + 1);
    Errno.ENAMETOOLONG.when(bytes.length >= PATH_MAX);
    try {
      return StandardCharsets.UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (CharacterCodingException e) {
      refusals.other("a file name that is not UTF-8");
      throw Errno.EILSEQ.failure();
    }
  }

  /** Fails the running system call, as a refusal, if it asks for something that is not modelled. */
  public void lacks(boolean isAskedFor, Errno error) {
    if (isAskedFor) {
      throw lacking(error);
    }
  }

  public Errno.Failure lacking(Errno error) {
    noteRefusedCall();
    return error.failure();
  }

  private void noteRefusedCall() {
    refusals.systemCall(callNumber(), abi.calls().names().getOrDefault(callNumber(), ""));
  }

  /** Reports the running system call as unknown, and returns ENOSYS for it. */
  public long unknownCall() {
    noteRefusedCall();
    if (events.listening()) {
      long pc = cpu.registers().pc() - cpu.systemCallSize();
      events.accept(new MachineEvent.UnknownSystemCall(callNumber(), pc));
    }
    return Errno.ENOSYS.result();
  }

  private void switchThreads(LinuxThread from, LinuxThread to) {
    if (!from.exited) {
      from.context = cpu.saveContext();
    }
    cpu.restoreContext(to.context);
    cpu.clearExclusiveMonitor();
  }
}
