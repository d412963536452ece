package dev.stowaway.emulator.cortexm;

import dev.stowaway.abi.event.MachineEvent;
import dev.stowaway.emulator.platform.Controller;
import dev.stowaway.emulator.platform.Platform;
import dev.stowaway.emulator.platform.SignalControl;

/**
 * Injects interrupts for a {@link Controller}. They come on a line of their own, which any mask
 * holds off, and the firmware's interrupts do not preempt their handler.
 */
final class InterruptControl implements SignalControl {
  static final int INJECTED = Nvic.EXCEPTIONS;

  private final Platform.Parts machine;
  private final Exceptions exceptions;
  private final Nvic nvic;
  private final Controller controller;

  InterruptControl(
      Platform.Parts machine, Exceptions exceptions, Nvic nvic, Controller controller) {
    this.machine = machine;
    this.exceptions = exceptions;
    this.nvic = nvic;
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
    return priority <= 0 || priority < nvic.activePriority();
  }

  void afterHandler() {
    controller.afterSystemCall(Controller.END_OF_HANDLER);
  }

  void afterSemihosting() {
    controller.afterSystemCall("semihosting");
  }
}
