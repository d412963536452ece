package dev.stowaway.emulator;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.event.Outcome;
import dev.stowaway.abi.guest.CodeMap;
import dev.stowaway.emulator.cpu.Cpu;

/** Carries a run's outcome from where it is decided to {@link Machine#run}. Internal. */
public final class RunEnded extends StowawayException {
  private final transient Outcome outcome;

  private RunEnded(String message, Outcome outcome) {
    super(message);
    this.outcome = outcome;
  }

  public static RunEnded with(Outcome outcome) {
    return new RunEnded("the guest has ended", outcome);
  }

  public static RunEnded atLimit(String message) {
    return new RunEnded(message, new Outcome.LimitReached(message));
  }

  public static RunEnded unsupported(String message) {
    return new RunEnded(message, new Outcome.Unsupported(message));
  }

  public static RunEnded lacksInstruction(Cpu cpu, CodeMap code) {
    long pc = cpu.registers().pc();
    return unsupported(
        "the emulated CPU lacks the instruction at 0x%x in %s; compile with %s"
            .formatted(pc, code.nameAt(pc), cpu.supportedOptions()));
  }

  Outcome outcome() {
    return outcome;
  }
}
