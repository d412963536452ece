package dev.stowaway.traces.narrate;

import static dev.stowaway.abi.Spelling.hex;

import dev.stowaway.abi.Spelling;
import dev.stowaway.abi.event.MachineEvent;
import dev.stowaway.abi.isa.CortexMException;
import dev.stowaway.support.text.Text;
import dev.stowaway.traces.state.Tracks;
import java.util.stream.Collectors;

/** The {@link Narrator}'s sentences on loading, threads, tasks, fibers, signals and streams. */
final class MachineSentences {
  private MachineSentences() {}

  /** Apply the event to the tracks first. */
  static String switched(MachineEvent.FiberSwitch event, Tracks tracks, String function) {
    return "%s %s, and %s %s in %s."
        .formatted(
            event.from() == 0
                ? "The stack of thread " + tracks.runningThread()
                : "Fiber " + event.from(),
            event.ended() ? "has ended" : "is suspended",
            tracks.name(tracks.ofFiber(event.to())),
            tracks.fiberIsNew() ? "starts" : "goes on",
            function);
  }

  static String tell(MachineEvent event, String function) {
    if (event instanceof MachineEvent.Load e) {
      return e.text().stream()
          .map(range -> hex(range.start()) + "-" + hex(range.end()))
          .collect(Collectors.joining(", ", Text.safe(e.object()) + " is loaded, with text ", "."));
    } else if (event instanceof MachineEvent.Unload e) {
      return Text.safe(e.object()) + " is unloaded.";
    } else if (event instanceof MachineEvent.ThreadStart e) {
      return "Thread "
          + e.child()
          + " is created, with its stack at "
          + hex(e.stackPointer())
          + ".";
    } else if (event instanceof MachineEvent.ThreadSwitch e) {
      String reason = Spelling.words(e.reason());
      return "Thread " + e.to() + " takes over from thread " + e.from() + " (" + reason + ").";
    } else if (event instanceof MachineEvent.ThreadExit) {
      return "The thread ends.";
    } else if (event instanceof MachineEvent.Signal e) {
      String effect = e.handler() == 0 ? "It ends the process." : "Its handler runs.";
      return "Signal " + e.number() + " arrives in " + function + ". " + effect;
    } else if (event instanceof MachineEvent.HandlerEntry e) {
      return "The core leaves %s for the handler of %s."
          .formatted(function, CortexMException.name(e.number()));
    } else if (event instanceof MachineEvent.TaskSwitch e) {
      return "Task %s takes over from task %s, and goes on in %s with its stack at %s."
          .formatted(e.to(), e.from(), function, hex(e.stackPointer()));
    } else if (event instanceof MachineEvent.Output e) {
      String stream = e.stream() == 1 ? "." : " to standard error.";
      return "The program prints " + Text.quote(Text.decode(e.bytes())) + stream;
    } else if (event instanceof MachineEvent.Input e) {
      return e.bytes().isEmpty()
          ? "The program reaches the end of its input."
          : "The program reads " + Text.quote(Text.decode(e.bytes())) + ".";
    } else if (event instanceof MachineEvent.UnknownSystemCall e) {
      return "%s makes system call %s, which the machine lacks. It gets ENOSYS."
          .formatted(function, e.number());
    }
    throw Narrator.untold(event);
  }
}
