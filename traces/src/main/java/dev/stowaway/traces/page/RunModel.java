package dev.stowaway.traces.page;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.traces.format.Header;
import dev.stowaway.traces.format.Note;
import dev.stowaway.traces.names.Label;
import dev.stowaway.traces.narrate.Finding;
import dev.stowaway.traces.narrate.Stories;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One run as the page's scripts read it, with the whole state at each step, so that a jump costs no
 * more than a step. An {@code int} that is named after a list here is an index into it, or -1.
 *
 * @param addressMask removes a signature from an address
 * @param events how many the whole trace has
 * @param earlierOutput the end of what was printed before the first step, a character for a byte
 * @param sources the known lines of each file, by their numbers
 * @param termination why {@code std::terminate} was called, if it was
 * @param outcome its kind, if the last step tells it
 */
record RunModel(
    Header header,
    int wordSize,
    long addressMask,
    long events,
    String earlierOutput,
    List<StepState> steps,
    Map<Integer, String> trackNames,
    List<String> sentences,
    List<Object> details,
    List<Places.Place> places,
    Map<String, Map<Integer, String>> sources,
    List<Thrown> exceptions,
    List<List<Stack>> stacks,
    ListVersions.Table<Frame> frames,
    ListVersions.Table<LiveRecord> records,
    List<List<Note.Word>> words,
    List<Map<String, List<AddressRange>>> text,
    @Nullable Termination termination,
    @Nullable String outcome,
    List<String> notices) {

  /** The kind of the step that follows the last event and tells the outcome. */
  static final String END = "end";

  /**
   * A step, and the state just after it.
   *
   * @param track a key of {@link RunModel#trackNames}: the thread, task or fiber
   * @param finding what the search has found, at a {@code search-frame}
   * @param event in {@link RunModel#details}: the trace's event, or the outcome
   * @param pad the place of the event's landing pad
   * @param records a version in {@link RunModel#records}
   */
  record StepState(
      long number,
      int track,
      String kind,
      Phases.Phase phase,
      @Nullable Finding finding,
      int sentence,
      int event,
      int place,
      int pad,
      int exception,
      int stacks,
      int moreStacks,
      int records,
      int words,
      int text) {
    StepState in(Phases.Phase other) {
      return new StepState(
          number,
          track,
          kind,
          other,
          finding,
          sentence,
          event,
          place,
          pad,
          exception,
          stacks,
          moreStacks,
          records,
          words,
          text);
    }
  }

  /**
   * A stack.
   *
   * @param frames a version in {@link RunModel#frames}
   * @param suspended whether its thread has gone on to another stack, as it does from a fiber
   * @param cut whether the trace lacks its outer frames
   * @param owner the task, fiber or handler that runs on it; empty for a thread that is on it
   */
  record Stack(
      long base,
      int thread,
      int frames,
      boolean running,
      boolean suspended,
      boolean cut,
      String owner) {}

  record Frame(
      int place, long pc, long cfa, long sp, long slot, long value, List<Note.Saved> saved) {}

  record LiveRecord(long address, int exception, long slot, long displaced, boolean caught) {}

  /**
   * An exception.
   *
   * @param content its message or value
   */
  record Thrown(
      long number,
      long address,
      long object,
      Label type,
      String content,
      List<Stories.Line> story) {}

  record Termination(long number, String text) {}
}
