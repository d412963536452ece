package dev.stowaway.simulator.explore.search;

import static dev.stowaway.simulator.explore.Explorations.TWO_THREADS;
import static dev.stowaway.simulator.explore.Explorations.bound;
import static dev.stowaway.simulator.explore.Explorations.bounds;
import static dev.stowaway.simulator.explore.Explorations.compile;
import static dev.stowaway.simulator.explore.Explorations.explore;
import static dev.stowaway.simulator.explore.Explorations.failure;
import static dev.stowaway.simulator.explore.Explorations.locate;
import static dev.stowaway.simulator.explore.Explorations.spec;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.event.MachineEvent;
import dev.stowaway.abi.event.Outcome;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.programs.toolchain.Build;
import dev.stowaway.simulator.check.Subject;
import dev.stowaway.simulator.explore.Exploration;
import dev.stowaway.simulator.explore.ExplorationReport;
import dev.stowaway.simulator.explore.Explorations;
import dev.stowaway.simulator.run.Instrument;
import dev.stowaway.simulator.run.Program;
import dev.stowaway.simulator.run.Run;
import dev.stowaway.simulator.run.RunSpec;
import dev.stowaway.simulator.run.RunSummary;
import dev.stowaway.simulator.run.Streams;
import dev.stowaway.simulator.schedule.Schedule;
import dev.stowaway.simulator.schedule.ThreadStep;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class SearchTest {
  /** The first thread and one more, each of which runs {@code work}. */
  private static final String PAIR =
      """
      #include <cstdio>
      #include <pthread.h>
      #include <sys/mman.h>
      #include <unistd.h>
      %s
      int main() {
        pthread_t other;
        pthread_create(&other, nullptr, [](void*) -> void* { work(1); return nullptr; }, nullptr);
        int status = work(0);
        pthread_join(other, nullptr);
        return status;
      }
      """;

  @ParameterizedTest
  @CsvSource({
    "ARM64, global, 2, right-exception",
    "X86_64, global, 2, right-exception",
    "ARM64, pthread-key, 1, no-leaked-key",
    "X86_64, pthread-key, 1, no-leaked-key"
  })
  void findsTheSmallestFailureAndItsTokenRepeatsIt(
      Isa isa, String scheme, int preemptions, String invariant) {
    Program program = locate(TWO_THREADS, isa);

    Conclusion.Failed failed = failure(explore(program, scheme, bound(2)));

    assertThat(failed.preemptions()).isEqualTo(preemptions);
    assertThat(failed.failure()).startsWith(invariant);
    assertThat(failed.timeline().lines().get(0)).matches("thread 1 +\\| thread 2 +\\| thread 3");
    for (int i = 0; i < 5; i++) {
      assertThat(Explorations.replay(program, spec(program, scheme), failed.schedule().token()))
          .contains(failed.failure());
    }
  }

  @Test
  void noJavaThreadStaysInARunThatEndsWithCallsParked() {
    Program program = locate(TWO_THREADS, Isa.ARM64);
    RunSpec spec = spec(program, "tls").withSchedule(Schedule.parse("v1-2.12t3-3.12t2"));
    Set<Thread> carriers = new HashSet<>();
    Instrument stopper =
        Instrument.listening(
            event -> {
              if (event instanceof MachineEvent.ThreadSwitch change
                  && change.reason() == MachineEvent.SwitchReason.PREEMPTED
                  && carriers.add(Thread.currentThread())
                  && carriers.size() == 2) {
                throw new StowawayException("enough");
              }
            });

    RunSummary result = Run.execute(spec, program.image(), Streams.none(), List.of(stopper));

    assertThat(result.outcome()).isEqualTo(new Outcome.Unsupported("enough"));
    assertThat(carriers)
        .hasSize(2)
        .flatMap(thread -> List.of(thread.getStackTrace()))
        .noneMatch(frame -> frame.getMethodName().equals("runLoop"));
  }

  /** The benchmark goes on to the default bound. */
  @ParameterizedTest
  @CsvSource({
    "ARM64, ra-slot, 1",
    "X86_64, ra-slot, 1",
    "ARM64, tls, 1",
    "X86_64, tls, 1",
    "ARM64, pthread-key-once, 1",
    "X86_64, pthread-key-once, 1",
    "X86_64, stock, 0"
  })
  void soundSchemesHold(Isa isa, String scheme, int preemptions) {
    assertThat(explore(locate(TWO_THREADS, isa), scheme, bound(preemptions)).conclusion())
        .isInstanceOfSatisfying(
            Conclusion.Held.class, held -> assertThat(held.schedules()).isGreaterThan(1));
  }

  @Test
  void aDynamicProgramFailsOnTheWarmMachineAsOnANewOne() {
    Program program =
        Program.locate(
            TWO_THREADS, Optional.empty(), Optional.of(Build.parse("x86-64,gcc,O2,dynamic")));

    assertThat(failure(explore(program, "pthread-key", bound(1))).failure())
        .startsWith("no-leaked-key");
  }

  /** Under a scheme with races, the words that each thread visits tell interleavings apart. */
  @Test
  void theReductionLosesNoBehaviour() throws SystematicSearch.TooLarge {
    Program program =
        pair(Isa.ARM64, "int work(int) { try { throw 1; } catch (int) {} return 0; }");
    Set<Map<Integer, List<ThreadStep>>> all = new HashSet<>();
    Set<Map<Integer, List<ThreadStep>>> reduced = new HashSet<>();

    long allRuns = histories(program, Bounds.Method.EVERY_STEP, all);
    long reducedRuns = histories(program, Bounds.Method.REDUCED, reduced);

    assertThat(reduced).hasSizeGreaterThan(10).isEqualTo(all);
    assertThat(reducedRuns).isLessThan(allRuns / 2);
  }

  @ParameterizedTest
  @CsvSource({"pthread-key, REDUCED, 500", "ra-slot, REDUCED, 60", "pthread-key, RANDOM, 500"})
  void theResultIsTheSameForAnyNumberOfJobs(String scheme, Bounds.Method method, long runs) {
    Program program = locate(TWO_THREADS, Isa.ARM64);
    Bounds bounds = bounds(1, method, runs);
    ExplorationReport alone = explore(program, scheme, bounds);

    ExplorationReport shared =
        new Exploration(
                alone.exploration().subject(),
                program.image(),
                spec(program, scheme),
                Set.of(),
                bounds,
                3)
            .run();

    assertThat(shared.conclusion()).isEqualTo(alone.conclusion());
    assertThat(shared.effort().runs()).isEqualTo(alone.effort().runs()).isGreaterThan(1);
    assertThat(shared.effort().randomRuns()).isEqualTo(alone.effort().randomRuns());
  }

  @Test
  void findsADeadlock() {
    Program program =
        pair(
            Isa.ARM64,
            """
            pthread_mutex_t locks[2] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};
            int work(int id) {
              pthread_mutex_lock(&locks[id]);
              getpid();
              pthread_mutex_lock(&locks[1 - id]);
              for (auto& lock : locks) pthread_mutex_unlock(&lock);
              return 0;
            }
            """);

    assertThat(failure(explore(program, "ra-slot", bound(2))).failure()).startsWith("deadlock");
  }

  /** The page is there in the runs before, so a warm machine must really take it away. */
  @ParameterizedTest
  @EnumSource(names = {"ARM64", "X86_64"})
  void findsAReadOfMemoryThatAnotherThreadHasUnmapped(Isa isa) {
    Program program =
        pair(
            isa,
            """
            void* page = mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
            volatile bool gone;
            int work(int id) {
              if (id == 1) { gone = true; return munmap(page, 4096); }
              if (gone) return 0;
              int before = *static_cast<volatile int*>(page);
              getpid();
              return before + *static_cast<volatile int*>(page);
            }
            """);

    assertThat(failure(explore(program, "ra-slot", bound(1))).failure()).contains("SIGSEGV");
  }

  @Test
  void withNoExpectedFileTheStatusCountsAndTheOutputDoesNot() {
    String racing =
        "volatile int last; int work(int id) { if (id == 0) try { throw 0; } catch (int) {} last = id; write(1, id ? \"b\" : \"a\", 1); return %s; }";

    assertThat(explore(pair(Isa.ARM64, racing.formatted("0")), "tls", bound(1)).conclusion())
        .isInstanceOf(Conclusion.Held.class);
    assertThat(
            failure(explore(pair(Isa.ARM64, racing.formatted("last")), "tls", bound(1))).failure())
        .isEqualTo("the program exited with status 1, but with 0 in the first schedule");
  }

  @Test
  void spinningThreadsGiveWay() {
    Program program = locate("corpus:thread_spins_in_handler", Isa.X86_64);

    assertThat(explore(program, "ra-slot", bound(1)).conclusion())
        .isInstanceOf(Conclusion.Held.class);
  }

  @Test
  void aScheduleThatNeverEndsIsNoSuccess() {
    Program program =
        pair(
            Isa.X86_64,
            "volatile int seen; int work(int id) { while (id && !seen) {} seen = 1; getpid(); if (id) seen = 0; else while (!seen) {} return 0; }");

    assertThat(explore(program, "ra-slot", bound(1)).conclusion())
        .isInstanceOfSatisfying(
            Conclusion.OutOfBudget.class,
            open -> assertThat(open.reason()).contains("may never end"));
  }

  @Test
  void randomPrioritiesFindAFailureThatTheSeedDecides() {
    Program program = locate(TWO_THREADS, Isa.ARM64);
    Bounds random = bounds(2, Bounds.Method.RANDOM, 2000);

    Conclusion.Failed failed = failure(explore(program, "global", random));

    assertThat(failed.schedule().deviations()).hasSizeLessThanOrEqualTo(4);
    assertThat(explore(program, "global", random).conclusion()).isEqualTo(failed);
  }

  private static Program pair(Isa isa, String work) {
    return compile("pair", isa, PAIR.formatted(work));
  }

  private static long histories(
      Program program, Bounds.Method method, Set<Map<Integer, List<ThreadStep>>> into)
      throws SystematicSearch.TooLarge {
    Subject subject = Subject.of(program, Optional.empty());
    try (var runner =
        new ScheduleRunner(subject, program.image(), spec(program, "global"), Set.of())) {
      SystematicSearch search =
          new SystematicSearch(
              (strategy, likely) -> {
                Attempt attempt = runner.attempt(strategy, () -> false);
                into.add(
                    attempt.log().accesses().stream()
                        .collect(
                            Collectors.groupingBy(
                                access -> access.context().thread(),
                                Collectors.mapping(ChoiceLog.Access::step, Collectors.toList()))));
                return attempt;
              },
              bounds(2, method, Long.MAX_VALUE),
              false);
      return search.pass(2).schedules();
    }
  }
}
