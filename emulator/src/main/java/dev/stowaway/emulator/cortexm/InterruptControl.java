package dev.stowaway.emulator.cortexm;

import dev.stowaway.abi.event.MachineEvent;
import dev.stowaway.abi.guest.Registers;
import dev.stowaway.abi.isa.Arm;
import dev.stowaway.emulator.cpu.Cpu;
import dev.stowaway.emulator.platform.Controller;
import dev.stowaway.emulator.platform.Platform;
import dev.stowaway.emulator.platform.SignalControl;
import java.util.List;

/**
 * Injects interrupts for a {@link Controller}. As on the chip, the handler's return address is
 * EXC_RETURN, at which a walk up the stack ends.
 */
final class InterruptControl implements SignalControl {
  /** The registers that the core pushes on exception entry, below xPSR. */
  private static final List<Integer> STACKED = List.of(0, 1, 2, 3, 12, Arm.LR, Arm.PC);

  private static final int FRAME_SIZE = 32;
  private static final int ALIGNMENT = 8;

  private final Platform.Parts machine;
  private final Cpu cpu;
  private final Controller controller;

  /** The saved context of the interrupted code, or 0. Interrupts do not nest. */
  private long interrupted;

  InterruptControl(Platform.Parts machine, Controller controller) {
    this.machine = machine;
    this.cpu = machine.cpu();
    this.controller = controller;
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
    interrupted = cpu.saveContext();
    cpu.setFlags(0);
    cpu.setStackPointer(frame);
    registers.set(Arm.LR, Arm.EXC_RETURN);
    registers.jump(handler);
    machine.events().accept(new MachineEvent.Signal(number, pc, registers.pc()));
  }

  /** Goes back to the interrupted code if its handler has just returned. */
  void finishHandler() {
    if (interrupted != 0 && cpu.codePointer() == Arm.EXC_RETURN) {
      cpu.restoreContext(interrupted);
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
}
