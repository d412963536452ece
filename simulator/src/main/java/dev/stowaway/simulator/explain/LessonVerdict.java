package dev.stowaway.simulator.explain;

import dev.stowaway.abi.event.EventSink;
import dev.stowaway.abi.event.MachineEvent;
import dev.stowaway.abi.event.Outcome;
import dev.stowaway.programs.lessons.Lesson;
import dev.stowaway.programs.source.Expectation;
import dev.stowaway.simulator.run.Instrument;
import dev.stowaway.simulator.run.Run;
import dev.stowaway.traces.names.SignalNames;
import dev.stowaway.traces.page.Course;

/** Watches a lesson run under another scheme, and says whether that gives the expected result. */
final class LessonVerdict implements Instrument {
  private final Expectation expected;
  private final Lesson.Contrast rival;
  private final StringBuilder printed = new StringBuilder();
  private String fault = "";

  LessonVerdict(Lesson lesson, Lesson.Contrast rival) {
    expected = lesson.program().expectation().orElseThrow();
    this.rival = rival;
  }

  @Override
  public EventSink events() {
    return event -> {
      if (event instanceof MachineEvent.Output output && output.stream() == 1) {
        printed.append(output.bytes());
      }
    };
  }

  @Override
  public void ended(Run run, Outcome outcome) {
    if (outcome instanceof Outcome.Killed killed) {
      fault = "crashes with " + SignalNames.of(killed.signal());
    } else if (!expected.isMetBy(printed.toString(), outcome.status())) {
      fault = outcome.status() == expected.status() ? "prints something else" : "ends too soon";
    }
  }

  Course.Contrast contrast() {
    String verdict =
        fault.isEmpty()
            ? "Both runs are right: each prints what C++ requires."
            : "A is right, and B is wrong: under `%s` the program %s."
                .formatted(rival.scheme(), fault);
    return new Course.Contrast(!fault.isEmpty(), verdict, rival.text());
  }
}
