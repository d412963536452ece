package dev.stowaway.emulator.linux;

import dev.stowaway.abi.event.EventSink;
import dev.stowaway.abi.event.MachineEvent;
import dev.stowaway.emulator.MachineConfig;
import dev.stowaway.emulator.cpu.Cpu;
import dev.stowaway.emulator.file.KeptFiles;
import dev.stowaway.emulator.loader.LoadedObjects;
import dev.stowaway.emulator.memory.AddressSpace;
import dev.stowaway.emulator.memory.GuestMemory;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.SplittableRandom;

/** What all parts of the kernel share. */
final class GuestProcess {
  static final int PID = 1000;
  static final int USER = 1000;

  private static final int PATH_MAX = 4096;
  private static final int FIRST_TIME64_CALL = 403;
  private static final int LAST_TIME64_CALL = 423;

  final LinuxAbi abi;
  final Cpu cpu;
  final AddressSpace space;
  final GuestMemory memory;
  final LoadedObjects objects;
  final KeptFiles files;
  final MachineConfig config;
  final EventSink events;
  final Clock clock = new Clock();
  final Scheduler scheduler;
  final int wordSize;

  private final SplittableRandom random;

  GuestProcess(
      LinuxAbi abi,
      Cpu cpu,
      AddressSpace space,
      LoadedObjects objects,
      KeptFiles files,
      MachineConfig config,
      EventSink events) {
    this.abi = abi;
    this.cpu = cpu;
    this.space = space;
    this.memory = space.memory();
    this.objects = objects;
    this.files = files;
    this.config = config;
    this.events = events;
    this.wordSize = cpu.isa().wordSize();
    this.random = new SplittableRandom(config.seed());
    this.scheduler = new Scheduler(clock, this::switchThreads, events);
  }

  byte[] randomBytes(int count) {
    byte[] bytes = new byte[count];
    random.nextBytes(bytes);
    return bytes;
  }

  /** Reads one of an array of words. */
  long word(long address, int index) {
    return memory.read(address + (long) index * wordSize, wordSize);
  }

  void setWord(long address, int index, long value) {
    memory.write(address + (long) index * wordSize, wordSize, value);
  }

  /** The size of a time_t in the running system call. 32-bit ISAs have a second set, of 64 bits. */
  int timeSize() {
    long number = cpu.registers().get(abi.calls().numberRegister());
    return number >= FIRST_TIME64_CALL && number <= LAST_TIME64_CALL ? Long.BYTES : wordSize;
  }

  String path(long address) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    for (long at = address; memory.read(at, 1) != 0; at++) {
      Errno.ENAMETOOLONG.when(bytes.size() == PATH_MAX);
      bytes.write((int) memory.read(at, 1));
    }
    return bytes.toString(StandardCharsets.UTF_8);
  }

  /** Answers the running system call with ENOSYS, and says so. */
  long unknownCall() {
    if (events.listening()) {
      long number = cpu.registers().get(abi.calls().numberRegister());
      long pc = cpu.registers().pc() - cpu.systemCallSize();
      events.accept(new MachineEvent.UnknownSystemCall(number, pc));
    }
    return Errno.ENOSYS.result();
  }

  private void switchThreads(GuestThread from, GuestThread to) {
    if (!from.exited) {
      from.context = cpu.suspend();
    }
    cpu.resume(to.context);
    cpu.clearExclusiveMonitor();
  }
}
