package dev.stowaway.simulator.schedule;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.event.BreakerEvent.PollPoint;
import dev.stowaway.simulator.interrupt.Interrupts;
import dev.stowaway.simulator.interrupt.PollListener;
import dev.stowaway.simulator.run.Run;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Makes a step of each poll point, and posts an interrupt there just before the word is tested. */
public final class InterruptInjector implements Injector, PollListener {
  public static final Choice.Inject INTERRUPT = new Choice.Inject(Injection.INTERRUPTS, 0);

  private final ScheduleDriver driver;
  private @Nullable Interrupts interrupts;

  InterruptInjector(ScheduleDriver driver) {
    this.driver = driver;
  }

  @Override
  public void started(Run run) {
    interrupts =
        run.interrupts()
            .orElseThrow(
                () ->
                    new StowawayException(
                        "the program has no poll points to interrupt; add #include <stowaway.h>, catch stowaway::Interrupt, and do not strip it"));
    interrupts.listen(this);
  }

  @Override
  public void reached(PollPoint point) {
    driver.reach(new ThreadStep(ThreadStep.Kind.POLL, interrupts().site(), describe(point)));
  }

  @Override
  public List<Choice.Inject> offers(ThreadStep step) {
    return step.kind() == ThreadStep.Kind.POLL && interrupts().wouldBeCaught()
        ? List.of(INTERRUPT)
        : List.of();
  }

  @Override
  public void inject(int variant) {
    interrupts().inject();
  }

  public static String describe(PollPoint point) {
    return switch (point) {
      case EXPLICIT -> "a poll";
      case UNMASK -> "the end of a mask";
      case ALLOCATION -> "operator new";
      case WAIT -> "a wait";
    };
  }

  private Interrupts interrupts() {
    return Objects.requireNonNull(interrupts);
  }
}
