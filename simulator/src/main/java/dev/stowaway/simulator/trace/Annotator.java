package dev.stowaway.simulator.trace;

import dev.stowaway.abi.event.Event;
import dev.stowaway.abi.event.EventSink;
import dev.stowaway.abi.event.MachineEvent;
import dev.stowaway.abi.event.Outcome;
import dev.stowaway.abi.event.UnwindEvent;
import dev.stowaway.abi.guest.Guest;
import dev.stowaway.simulator.run.Instrument;
import dev.stowaway.simulator.run.Program;
import dev.stowaway.simulator.run.Run;
import dev.stowaway.traces.format.Entry;
import dev.stowaway.traces.format.EventFields;
import dev.stowaway.traces.format.Note;
import dev.stowaway.traces.format.Step;
import dev.stowaway.unwinder.frames.StackInspector;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Turns a run into the entries of a trace: each event, after the notes that explain it. */
public final class Annotator implements Instrument, AutoCloseable {
  private record Context(
      Run run,
      GuestCode guestCode,
      StackNotes stacks,
      BorrowedWords borrowed,
      CodeNotes code,
      ExceptionNotes exceptions,
      DestructorNotes destructors) {}

  private final SourceFiles sources;
  private final Consumer<Entry> out;
  private final Numbering numbering = new Numbering(this::annotate, this::noteRunningStack);
  private @Nullable Context context;
  private boolean walking;
  private int task;

  /** Source text is quoted from under the roots only; a lesson brings its own. */
  public Annotator(Program program, List<Path> sourceRoots, Consumer<Entry> out) {
    this.sources = SourceFiles.of(program, sourceRoots);
    this.out = out;
  }

  @Override
  public EventSink events() {
    return numbering.events();
  }

  @Override
  public void started(Run run) {
    StackInspector inspector = run.runtime().inspector();
    GuestCode code = new GuestCode(run.guest().isa(), inspector::code);
    context =
        new Context(
            run,
            code,
            new StackNotes(run.guest(), inspector, this::noteStack),
            new BorrowedWords(run.guest(), out::accept),
            new CodeNotes(run.guest(), code, sources),
            new ExceptionNotes(run.machine(), out::accept),
            new DestructorNotes(run.guest(), code, this::noteDestructor));
    numbering.started(run);
  }

  /** No switch follows the wait of the last thread. */
  @Override
  public void ended(Run run, Outcome outcome) {
    if (outcome instanceof Outcome.Deadlocked deadlock) {
      deadlock.threads().forEach(each -> noteThread(each.thread()));
    }
  }

  @Override
  public void close() {
    if (context != null) {
      context.guestCode().close();
      context.exceptions().close();
    }
  }

  private void annotate(Step step) {
    Event event = step.event();
    if (event instanceof MachineEvent.FiberSwitch change && !change.ended()) {
      context().stacks().suspend(step.thread());
    }
    if (event instanceof MachineEvent.ThreadExit) {
      context().stacks().leave(step.thread());
    } else if (event instanceof MachineEvent.Unload unload) {
      context().code().forget(unload.object());
    } else if (event instanceof MachineEvent.ThreadSwitch change) {
      if (change.reason() != MachineEvent.SwitchReason.EXITED) {
        noteThread(change.from());
      }
      noteThread(change.to());
    } else if (mayShowNewStack(event)) {
      context()
          .stacks()
          .update(step.thread(), context().run().guest().registers(), writtenSlot(event));
    }
    if (event instanceof MachineEvent.TaskSwitch change) {
      task = change.to();
    }
    if (event instanceof MachineEvent.TaskSwitch || event instanceof MachineEvent.HandlerEntry) {
      context().stacks().keep(step.thread(), task);
    }
    noteBorrowed(step);
    walking = isWalk(event) || event instanceof UnwindEvent.Throw;
    noteCode(EventFields.pc(event));
    noteCode(EventFields.landingPad(event));
    context().exceptions().apply(event);
    out.accept(step);
    context().destructors().apply(event);
  }

  /** Nothing changes between the frames of one walk. */
  private boolean mayShowNewStack(Event event) {
    return !(event instanceof MachineEvent.Load) && !(walking && isWalk(event));
  }

  private static boolean isWalk(Event event) {
    return event instanceof UnwindEvent.SearchFrame || event instanceof UnwindEvent.SlotTest;
  }

  private static long writtenSlot(Event event) {
    if (event instanceof UnwindEvent.Stash stash) {
      return stash.slot();
    }
    return event instanceof UnwindEvent.Restore restore ? restore.slot() : 0;
  }

  /** A word is still noted at the restore that gives it back. */
  private void noteBorrowed(Step step) {
    BorrowedWords borrowed = context().borrowed();
    if (step.event() instanceof UnwindEvent.Stash stash
        && stash.slot() != 0
        && !context().stacks().hasSlot(step.thread(), stash.slot())) {
      borrowed.borrow(stash.slot());
    }
    borrowed.update();
    if (step.event() instanceof UnwindEvent.Restore restore) {
      borrowed.giveBack(restore.slot());
    }
  }

  private void noteRunningStack() {
    Guest guest = context().run().guest();
    context().stacks().update(guest.threadId(), guest.registers(), 0);
  }

  private void noteDestructor(Note.Destructor destructor) {
    noteCode(destructor.pc());
    out.accept(destructor);
  }

  private void noteThread(int thread) {
    context().stacks().update(thread, context().run().machine().registersOf(thread), 0);
  }

  private void noteStack(Note.Stack change) {
    change.frames().forEach(frame -> noteCode(frame.pc()));
    out.accept(change);
  }

  private void noteCode(long address) {
    if (context().code().isNew(address)) {
      out.accept(context().code().describe(address));
    }
  }

  private Context context() {
    return Objects.requireNonNull(context, "the run has not started");
  }
}
