package dev.stowaway.emulator.cortexm;

import dev.stowaway.abi.event.MachineEvent;
import dev.stowaway.abi.guest.Registers;
import dev.stowaway.abi.isa.Arm;
import dev.stowaway.emulator.Control;
import dev.stowaway.emulator.Controller;
import dev.stowaway.emulator.Relay;
import dev.stowaway.emulator.Supervisor;
import dev.stowaway.emulator.cpu.Cpu;
import java.util.List;

/**
 * The board's side of a {@link Controller}, where a signal is an interrupt. As on the chip, the
 * handler's return address is EXC_RETURN, at which a walk up the stack ends.
 */
final class InterruptControl implements Control {
  /** What the core pushes on entry, below its xPSR. */
  private static final List<Integer> STACKED = List.of(0, 1, 2, 3, 12, Arm.LR, Arm.PC);

  private static final int FRAME_SIZE = 32;
  private static final int ALIGNMENT = 8;

  private final Supervisor.Parts machine;
  private final Cpu cpu;
  private final Controller controller;
  private final Relay relay;

  /** The interrupted state, or 0. Interrupts do not nest. */
  private long interrupted;

  InterruptControl(Supervisor.Parts machine, Controller controller, Relay relay) {
    this.machine = machine;
    this.cpu = machine.cpu();
    this.controller = controller;
    this.relay = relay;
  }

  @Override
  public void signal(int number, long handler) {
    Registers registers = cpu.registers();
    long pc = registers.pc();
    long frame = (cpu.stackPointer() - FRAME_SIZE) & -ALIGNMENT;
    long at = frame;
    for (int register : STACKED) {
      machine.space().memory().write(at, Integer.BYTES, registers.get(register));
      at += Integer.BYTES;
    }
    machine.space().memory().write(at, Integer.BYTES, cpu.flags());
    interrupted = cpu.suspend();
    cpu.setFlags(0);
    cpu.setStackPointer(frame);
    registers.set(Arm.LR, Arm.EXC_RETURN);
    registers.jump(handler);
    machine.events().accept(new MachineEvent.Signal(number, pc, registers.pc()));
  }

  /** Goes back to the interrupted code if its handler has just returned. */
  void finishHandler() {
    if (interrupted != 0 && cpu.codePointer() == Arm.EXC_RETURN) {
      cpu.resume(interrupted);
      interrupted = 0;
      controller.afterSystemCall(Controller.END_OF_HANDLER);
    }
  }

  void afterSemihosting() {
    controller.afterSystemCall("semihosting");
  }

  @Override
  public boolean blocksSignal(int number) {
    return interrupted != 0;
  }

  @Override
  public void suspend(Runnable interruption) {
    Relay.Place place = Relay.Place.of(Board.THREAD, cpu);
    interruption.run();
    relay.park(place);
  }

  @Override
  public List<Integer> runnable() {
    return List.of(Board.THREAD);
  }

  // There is no other thread to run.

  @Override
  public void preempt() {}

  @Override
  public void giveWay() {}
}
