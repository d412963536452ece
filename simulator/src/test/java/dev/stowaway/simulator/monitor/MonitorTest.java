package dev.stowaway.simulator.monitor;

import static dev.stowaway.simulator.monitor.Invariant.DESTROYED_ONCE;
import static dev.stowaway.simulator.monitor.Invariant.NOTHING_LEFT;
import static dev.stowaway.simulator.monitor.Invariant.OWN_MEMORY;
import static dev.stowaway.simulator.monitor.Invariant.RESTORED_ONCE;
import static dev.stowaway.simulator.monitor.Invariant.RIGHT_EXCEPTION;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stowaway.abi.event.Event;
import dev.stowaway.abi.event.UnwindEvent;
import dev.stowaway.programs.lessons.Lessons;
import dev.stowaway.programs.toolchain.Target;
import dev.stowaway.simulator.Captured;
import dev.stowaway.simulator.run.RunSpec;
import dev.stowaway.simulator.run.SchemeChoice;
import dev.stowaway.unwinder.scheme.Field;
import dev.stowaway.unwinder.scheme.Frame;
import dev.stowaway.unwinder.scheme.Port;
import dev.stowaway.unwinder.scheme.Scheme;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Each invariant fires, for a scheme with one deliberate fault. */
class MonitorTest {
  /** A sound scheme, for a test to spoil. */
  private static class Like implements Scheme {
    private final Scheme sound;

    Like(String name) {
      sound = SchemeChoice.builtin(name, Map.of()).factory().orElseThrow().get();
    }

    @Override
    public void stash(Port port, Frame frame, long record) {
      sound.stash(port, frame, record);
    }

    @Override
    public long find(Port port, LongPredicate wanted) {
      return sound.find(port, wanted);
    }

    @Override
    public long restore(Port port, LongPredicate wanted) {
      return sound.restore(port, wanted);
    }

    @Override
    public long returnAddress(Port port, Frame frame) {
      return sound.returnAddress(port, frame);
    }
  }

  @Test
  void theUnspoiltSchemesBreakNothing() {
    for (String lesson : List.of("stash", "destructors", "two-exceptions", "rethrow")) {
      assertThat(violations(lesson, new Like("ra-slot"))).isEmpty();
      assertThat(violations(lesson, new Like("tls"))).isEmpty();
    }
  }

  @Test
  void endingTheNewestRecordEndsTheWrongExceptionAndDestroysItInUse() {
    Scheme popsNewest =
        new Like("tls") {
          @Override
          public long restore(Port port, LongPredicate wanted) {
            return super.restore(port, record -> true);
          }
        };

    List<Violation> found = violations("two-exceptions", popsNewest);

    assertThat(detail(found, RIGHT_EXCEPTION))
        .matches("translate.* is handling exception 1 .* but __cxa_end_catch ended exception 2 .*");
    assertThat(detail(found, DESTROYED_ONCE)).matches("exception 2 .* still uses it");
  }

  @Test
  void offeringEachRecordTwiceMiscountsTheFlights() {
    Scheme stutters =
        new Like("tls") {
          @Override
          public long find(Port port, LongPredicate wanted) {
            return super.find(port, record -> wanted.test(record) || wanted.test(record));
          }
        };

    assertOnly(violations("destructors", stutters), RIGHT_EXCEPTION, "but the scheme counted 2");
  }

  @Test
  void aWrongDisplacedValueIsCaughtBeforeTheProgramUsesIt() {
    Scheme offByFour =
        new Like("ra-slot") {
          @Override
          public void stash(Port port, Frame frame, long record) {
            super.stash(port, frame, record);
            port.store(record, Field.DISPLACED, port.load(record, Field.DISPLACED) + 4);
          }
        };

    Violation first = violations("stash", offByFour).get(0);

    assertThat(first.invariant()).isEqualTo(RESTORED_ONCE);
    assertThat(first.event()).isEqualTo("restore");
  }

  @Test
  void aRestoreThatLeavesTheRecordInTheSlotIsNone() {
    Scheme neverUnlinks =
        new Like("ra-slot") {
          @Override
          public long restore(Port port, LongPredicate wanted) {
            return find(port, wanted);
          }
        };

    assertThat(detail(violations("stash", neverUnlinks), RESTORED_ONCE))
        .contains("after the restore");
  }

  @Test
  void aRecordCannotBeRestoredTwice() {
    Scheme repeatsItself =
        new Like("tls") {
          @Override
          public long restore(Port port, LongPredicate wanted) {
            if (port.load(port.globals()) == 0) {
              port.store(port.globals(), super.restore(port, wanted));
            }
            return port.load(port.globals());
          }
        };

    assertThat(detail(violations("two-exceptions", repeatsItself), RESTORED_ONCE))
        .contains("not a stashed record");
  }

  @Test
  void aStrayStoreIsSeenEvenIfItIsHarmless() {
    Scheme scribbles =
        new Like("tls") {
          @Override
          public void stash(Port port, Frame frame, long record) {
            port.store(frame.cfa(), port.load(frame.cfa()));
            super.stash(port, frame, record);
          }
        };

    assertOnly(violations("stash", scribbles), OWN_MEMORY, "neither its own memory");
  }

  @Test
  void aLostHandlerLeaksItsExceptionAndItsRecord() {
    Scheme neverEnds =
        new Like("tls") {
          @Override
          public long restore(Port port, LongPredicate wanted) {
            super.restore(port, wanted);
            return 0;
          }
        };

    List<Violation> found = violations("stash", neverEnds);

    assertThat(detail(found, DESTROYED_ONCE)).contains("is not destroyed");
    assertThat(detail(found, NOTHING_LEFT)).contains("that no handler");
  }

  @ParameterizedTest
  @EnumSource(names = {"ARM64", "ARM"})
  void aFurtherRuleReportsThroughTheMonitor(Target target) {
    Invariant quiet = new Invariant("no-throw", "nothing is thrown");
    Rule.Factory rule =
        (run, reporter) ->
            new Rule() {
              @Override
              public void event(Event event) {
                if (event instanceof UnwindEvent.Throw) {
                  reporter.report(quiet, "something was");
                }
              }
            };
    List<Violation> heard = new ArrayList<>();
    Monitor monitor = new Monitor(List.of(rule), heard::add);

    Captured.run(RunSpec.of(Lessons.named("two-exceptions").binary(target)), "", monitor);

    assertOnly(monitor.violations(), quiet, "something was");
    assertThat(heard).isEqualTo(monitor.violations());
    assertThat(heard.get(0).site().instruction()).endsWith("<__cxa_throw>");
  }

  private static List<Violation> violations(String lesson, Scheme scheme) {
    Monitor monitor = Monitor.windingDown(violation -> {});
    Captured.run(spec(lesson).withScheme(SchemeChoice.custom("spoilt", () -> scheme)), "", monitor);
    return monitor.violations();
  }

  private static RunSpec spec(String lesson) {
    return RunSpec.of(Lessons.named(lesson).binary(Target.ARM64));
  }

  private static String detail(List<Violation> found, Invariant invariant) {
    assertThat(found).extracting(Violation::invariant).contains(invariant);
    return found.stream().filter(v -> v.invariant().equals(invariant)).toList().get(0).detail();
  }

  private static void assertOnly(List<Violation> found, Invariant invariant, String words) {
    assertThat(found).hasSize(1);
    assertThat(detail(found, invariant)).contains(words);
  }
}
