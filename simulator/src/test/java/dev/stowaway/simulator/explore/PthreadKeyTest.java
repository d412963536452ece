package dev.stowaway.simulator.explore;

import static dev.stowaway.simulator.explore.Explorations.bound;
import static dev.stowaway.simulator.explore.Explorations.explore;
import static dev.stowaway.simulator.explore.Explorations.failure;
import static dev.stowaway.simulator.explore.Explorations.locate;
import static dev.stowaway.simulator.explore.Explorations.spec;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.event.Outcome;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.simulator.explore.search.Conclusion;
import dev.stowaway.simulator.monitor.Invariant;
import dev.stowaway.simulator.monitor.Monitor;
import dev.stowaway.simulator.monitor.Violation;
import dev.stowaway.simulator.run.Instrument;
import dev.stowaway.simulator.run.JavaRuntime;
import dev.stowaway.simulator.run.Program;
import dev.stowaway.simulator.run.Run;
import dev.stowaway.simulator.run.RunSummary;
import dev.stowaway.simulator.run.RuntimeCounts;
import dev.stowaway.simulator.run.Streams;
import dev.stowaway.simulator.schedule.Choice;
import dev.stowaway.simulator.schedule.Schedule;
import dev.stowaway.simulator.schedule.ScheduleDriver;
import dev.stowaway.simulator.schedule.Strategy;
import dev.stowaway.unwinder.scheme.Port;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class PthreadKeyTest {
  private final Program eight = locate("corpus:threads_eight_first_throws", Isa.ARM64);
  private final Monitor monitor = new Monitor();

  @Test
  void theSearchBreaksTheLazyKeyWithEightThreadsButNotItsRepair() {
    assertThat(failure(explore(eight, "pthread-key", bound(1))).failure())
        .startsWith("no-leaked-key");
    assertThat(explore(eight, "pthread-key-once", bound(1)).conclusion())
        .isInstanceOfSatisfying(Conclusion.Held.class, held -> assertThat(held.inTurn()).isTrue());
  }

  @Test
  void theLoserOfTheRaceMakesASecondBlockAndLosesItsException() {
    inLockStep(locate(Explorations.TWO_THREADS, Isa.ARM64), "pthread-key");

    assertThat(monitor.violations())
        .extracting(Violation::invariant)
        .contains(Invariant.ONE_BLOCK, Invariant.RIGHT_EXCEPTION);
  }

  @Test
  void eightRacersUseUpTheKeysWhichOnlyTheRepairSurvives() {
    assertThat(inLockStep(eight, "pthread-key-once").outcome()).isEqualTo(new Outcome.Exited(0));
    assertThat(monitor.violations()).isEmpty();

    assertThat(inLockStep(eight, "pthread-key").outcome().toString())
        .contains("pthread_key_create failed");
  }

  @Test
  void theRepairCostsOneLoadInAWholeRun() {
    RuntimeCounts lazy = inTurn("pthread-key");
    RuntimeCounts once = inTurn("pthread-key-once");

    assertThat(once.throwCount()).isEqualTo(16);
    assertThat(once.wordsRead()).isEqualTo(lazy.wordsRead() + 1);
    assertThat(once).usingRecursiveComparison().ignoringFields("wordsRead").isEqualTo(lazy);
  }

  private RuntimeCounts inTurn(String scheme) {
    var usual = spec(eight, scheme).withSchedule(Schedule.parse("v1"));
    return Run.execute(usual, eight.image(), Streams.none(), List.of()).statistics();
  }

  /** Switches to the next thread before every access to the key or its table. */
  private RunSummary inLockStep(Program program, String scheme) {
    AtomicLong globals = new AtomicLong();
    Instrument locator =
        new Instrument() {
          @Override
          public void started(Run run) {
            globals.set(((JavaRuntime) run.runtime()).arena().globals());
          }
        };
    Strategy lockStep =
        point ->
            new AddressRange(globals.get(), globals.get() + Port.GLOBALS_SIZE)
                    .contains(point.step().address())
                ? point.choices().stream()
                    .filter(choice -> ((Choice.Switch) choice).thread() > point.thread())
                    .findFirst()
                    .or(() -> point.choices().stream().findFirst())
                : Optional.empty();
    ScheduleDriver driver = new ScheduleDriver(lockStep, Set.of());
    return Run.execute(
        spec(program, scheme), program.image(), Streams.none(), List.of(driver, monitor, locator));
  }
}
