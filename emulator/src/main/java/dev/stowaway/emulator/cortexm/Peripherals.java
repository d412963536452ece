package dev.stowaway.emulator.cortexm;

import dev.stowaway.abi.isa.CortexMException;
import dev.stowaway.emulator.arm.CortexMCpu;
import dev.stowaway.emulator.unicorn.CortexMEngine;
import java.util.List;

/** The board's devices, and the bus that takes each access to one of them. */
final class Peripherals implements CortexMEngine.Bus {
  private static final long DWT_PAGE = 0xe000_1000L;
  private static final long SYSTEM_CONTROL_PAGE = 0xe000_e000L;
  private static final long WORD_MASK = 0xffff_ffffL;

  final Clock clock;
  final Nvic nvic = new Nvic();
  final SystemControl system;
  final SysTick sysTick;
  final Uart uart;
  private final CortexMCpu cpu;
  private final List<Device> devices;

  Peripherals(CortexMCpu cpu, BoardConsole console) {
    this.cpu = cpu;
    clock = new Clock(cpu);
    system = new SystemControl(cpu, nvic);
    sysTick = new SysTick(clock, nvic);
    uart = new Uart(clock, nvic, console);
    devices = List.of(system, sysTick, nvic, uart, new CycleCounter(clock));
    cpu.connect(List.of(SYSTEM_CONTROL_PAGE, DWT_PAGE, (long) Uart.BASE), this);
  }

  /** Lets the devices catch up with the clock. */
  void update() {
    sysTick.update();
    uart.update();
  }

  /** The cycles that may pass before the next {@link #update}; at least 1. */
  long cyclesToDeadline() {
    return Math.max(Math.min(sysTick.nextInterrupt(), uart.deadline()) - clock.now(), 1);
  }

  /** Whether a device will interrupt code that runs at some priority. */
  boolean canInterrupt(int executionPriority) {
    return canTick(executionPriority) || canReceive(executionPriority);
  }

  boolean canTick(int executionPriority) {
    return sysTick.nextInterrupt() != Clock.NEVER
        && nvic.preempts(CortexMException.SYS_TICK, executionPriority);
  }

  /** Goes on to the next interrupt, of which {@link #canInterrupt} must hold. */
  void awaitInterrupt(int executionPriority) {
    uart.flush();
    if (canReceive(executionPriority)) {
      uart.receive();
    } else {
      leapToTick();
    }
  }

  void leapToTick() {
    clock.leapTo(sysTick.nextInterrupt());
    sysTick.update();
  }

  /** Only privileged code may use the private peripheral bus (Armv7-M ARM, B3.1.1). */
  boolean forbids(long address) {
    return MemoryMap.PRIVATE_PERIPHERALS.contains(address)
        && !cpu.isPrivileged()
        && !((int) address == Nvic.STIR && system.allowsUnprivilegedTrigger());
  }

  @Override
  public long read(long address, int size) {
    if (forbids(address)) {
      return Device.ABSENT;
    }
    sysTick.update();
    for (Device device : devices) {
      long word = device.read((int) address & -Integer.BYTES);
      if (word != Device.ABSENT) {
        return word >> shift(address) & mask(size);
      }
    }
    return Device.ABSENT;
  }

  @Override
  public boolean write(long address, int size, long value) {
    if (forbids(address)) {
      return false;
    }
    sysTick.update();
    int mask = (int) (mask(size) << shift(address));
    int bits = (int) (value << shift(address)) & mask;
    return devices.stream()
        .anyMatch(each -> each.write((int) address & -Integer.BYTES, bits, mask));
  }

  private boolean canReceive(int executionPriority) {
    return uart.awaitsInput() && nvic.preempts(Uart.RECEIVE_INTERRUPT, executionPriority);
  }

  private static int shift(long address) {
    return (int) (address % Integer.BYTES) * Byte.SIZE;
  }

  private static long mask(int size) {
    return WORD_MASK >> ((Integer.BYTES - size) * Byte.SIZE);
  }
}
