package dev.stowaway.emulator.cortexm;

import dev.stowaway.abi.event.MachineEvent;
import dev.stowaway.emulator.platform.Controller;
import dev.stowaway.emulator.platform.Platform;
import dev.stowaway.emulator.platform.SignalControl;
import dev.stowaway.emulator.platform.TickControl;

/**
 * Moves the tick and injects interrupts for a {@link Controller}. The interrupts come on a line of
 * their own, which any mask holds off, and the firmware's interrupts do not preempt their handler.
 */
final class InterruptControl implements SignalControl, TickControl {
  static final int INJECTED = Nvic.EXCEPTIONS;

  private final Platform.Parts machine;
  private final Exceptions exceptions;
  private final Peripherals devices;
  private final Controller controller;

  InterruptControl(
      Platform.Parts machine, Exceptions exceptions, Peripherals devices, Controller controller) {
    this.machine = machine;
    this.exceptions = exceptions;
    this.devices = devices;
    this.controller = controller;
  }

  @Override
  public void signal(int number, long handler) {
    long pc = machine.cpu().registers().pc();
    exceptions.enter(INJECTED, handler);
    machine.events().accept(new MachineEvent.Signal(number, pc, machine.cpu().registers().pc()));
  }

  @Override
  public boolean blocksSignal(int number) {
    int priority = exceptions.executionPriority();
    return priority <= 0 || priority < devices.nvic.activePriority();
  }

  @Override
  public boolean canTick() {
    return devices.canTick(exceptions.executionPriority());
  }

  @Override
  public void tick() {
    devices.leapToTick();
    exceptions.takePending();
  }

  void afterHandler() {
    controller.afterSystemCall(Controller.END_OF_HANDLER);
  }

  void afterSemihosting() {
    controller.afterSystemCall("semihosting");
  }
}
