package dev.stowaway.simulator.schedule;

import java.util.Arrays;
import java.util.Optional;

/** The kinds of disturbance that a search can try, apart from switching threads. */
public enum Injection {
  SIGNALS('s', "signal"),
  INTERRUPTS('i', "interrupt");

  /** Its mark in a token. */
  final char letter;

  public final String noun;

  Injection(char letter, String noun) {
    this.letter = letter;
    this.noun = noun;
  }

  static Optional<Injection> marked(int letter) {
    return Arrays.stream(values()).filter(each -> each.letter == letter).findFirst();
  }

  /** Makes the injector for one run. */
  Injector injector(ScheduleDriver driver) {
    return switch (this) {
      case SIGNALS -> new SignalInjector(driver);
      case INTERRUPTS -> new InterruptInjector(driver);
    };
  }
}
