package dev.stowaway.simulator.trace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stowaway.abi.event.MachineEvent;
import dev.stowaway.abi.event.UnwindEvent;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.abi.line.SourceLine;
import dev.stowaway.simulator.run.Program;
import dev.stowaway.simulator.run.Run;
import dev.stowaway.simulator.run.RunSpec;
import dev.stowaway.simulator.run.Streams;
import dev.stowaway.traces.format.Entry;
import dev.stowaway.traces.format.Note;
import dev.stowaway.traces.format.Step;
import dev.stowaway.traces.state.TraceState;
import dev.stowaway.unwinder.frames.StackFrame;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NotesTest {
  @TempDir Path folder;

  private final TraceState state = new TraceState(Traces.HEADER);
  private Run run;
  private int compared;

  @ParameterizedTest
  @CsvSource({
    "lesson:fibers, ARM64",
    "lesson:threads, X86_64",
    "lesson:tail-call, ARM64",
    "corpus:recursive_handlers, X86_64",
    "corpus:fiber_migrates_threads, ARM64",
    "corpus:signal_during_unwinding, X86_64",
    "corpus:longjmp_out_of_catch, ARM64",
    "corpus:no_unwind_info_callback, X86_64"
  })
  void theNotedChangesAddUpToAFullWalkAtEveryEvent(String name, Isa isa) {
    Program program = Program.locate(name, Optional.of(isa), Optional.empty());
    try (Annotator annotator = new Annotator(program, List.of(), this::compareWithWalk)) {
      Run.execute(
          RunSpec.of(program.binary()),
          program.image(),
          Streams.none(),
          List.of(Replay.onStart(started -> run = started), annotator));
    }
    assertThat(compared).isGreaterThan(10);
  }

  private void compareWithWalk(Entry entry) {
    state.apply(entry);
    if (!(entry instanceof Step step)
        || step.event() instanceof MachineEvent.Load
        || step.event() instanceof MachineEvent.ThreadExit) {
      return;
    }
    List<StackFrame> walked = new ArrayList<>();
    run.runtime().inspector().walk(run.guest().registers(), walked::add);
    List<Note.Frame> noted = state.runningFrames();
    assertThat(noted).as("%s", step).hasSameSizeAs(walked);
    for (int i = 0; i < walked.size(); i++) {
      StackFrame real = walked.get(walked.size() - 1 - i);
      Note.Frame frame = noted.get(i);
      assertThat(List.of(frame.pc(), frame.cfa(), frame.slot(), frame.value()))
          .as("%s", step)
          .containsExactly(real.pc(), real.cfa(), real.slot(), real.slotValue());
      assertThat(frame.saved().stream().map(Note.Saved::value).toList())
          .isEqualTo(real.saved().stream().map(StackFrame.SavedRegister::value).toList());
      assertThat(state.code(frame.pc())).isPresent();
    }
    compared++;
  }

  @Test
  void aDeepStackIsNotedInLinearSpace() {
    List<Entry> entries =
        Traces.entries(
            Traces.record(folder.resolve("t"), "corpus:ten_thousand_frames", Isa.X86_64, 0));
    List<Note.Stack> changes = only(Note.Stack.class, entries);

    assertThat(changes).anyMatch(change -> change.depth() > 10_000);
    assertThat(changes.stream().mapToInt(change -> change.frames().size()).sum())
        .isLessThan(2 * only(Step.class, entries).size());
  }

  @Test
  void anAddressIsDescribedOnceWithAllThatThePageShows() {
    List<Entry> entries =
        Traces.entries(Traces.record(folder.resolve("t"), "lesson:stash", Isa.ARM64, 0));
    entries.forEach(state::apply);
    UnwindEvent.Landing handler =
        only(
                UnwindEvent.Landing.class,
                only(Step.class, entries).stream().map(Step::event).toList())
            .get(1);
    Note.Code call = state.code(handler.pc()).orElseThrow();

    assertThat(only(Note.Code.class, entries))
        .extracting(Note.Code::address)
        .doesNotHaveDuplicates();
    assertThat(call.function()).isEqualTo("_Z10try_updatev");
    assertThat(call.source().text().get(call.source().line() - call.source().firstLine()))
        .isEqualTo("    update();");
    assertThat(call.disassembly())
        .anyMatch(each -> each.address() == handler.pc() - 3 && each.callee().equals("_Z6updatev"));
    assertThat(call.row().rules().get("x30")).startsWith("[CFA-");
    assertThat(call.callSite().landingPad()).isEqualTo(handler.landingPad());
    assertThat(call.callSite().actions())
        .containsExactly(
            new Note.Action(
                1, List.of("5Error"), new Note.Clause("_Z10try_updatev", "./stash.cpp", 20)));
  }

  @Test
  void sourceIsQuotedOnlyFromUnderARoot() throws IOException {
    Path root = Files.createDirectory(folder.resolve("root"));
    Path outside = Files.writeString(folder.resolve("outside.cpp"), "private\n");
    Files.writeString(root.resolve("a.cpp"), "\uFEFFone\r\ntwo\r\n");
    Files.createSymbolicLink(root.resolve("link.cpp"), outside);
    SourceFiles sources = SourceFiles.under(List.of(root));

    assertThat(sources.around(new SourceLine("a.cpp", 2)).text()).containsExactly("one", "two");
    for (String name : List.of(outside.toString(), "../outside.cpp", "link.cpp", ".", "\0")) {
      assertThat(sources.around(new SourceLine(name, 1)).text()).isEmpty();
    }
  }

  @Test
  void onlySourceFilesAreQuoted() throws IOException {
    SourceFiles sources = SourceFiles.under(List.of(folder));
    for (String name : List.of(".env", "id_rsa", "key.pem", "config.json", ".c", "a.cpp.bak")) {
      Files.writeString(folder.resolve(name), "private\n");
      assertThat(sources.around(new SourceLine(name, 1)).text()).as(name).isEmpty();
    }
    Files.createSymbolicLink(folder.resolve("link.cpp"), folder.resolve(".env"));
    assertThat(sources.around(new SourceLine("link.cpp", 1)).text()).isEmpty();

    for (String name : List.of("a.c", "a.CPP", "a.c++", "a.hpp", "a.tcc", "a.S", "a.rs")) {
      Files.writeString(folder.resolve(name), "code\n");
      assertThat(sources.around(new SourceLine(name, 1)).text()).as(name).containsExactly("code");
    }
    Files.writeString(folder.resolve("vector"), "// <vector> -*- C++ -*-\ncode\n");
    assertThat(sources.around(new SourceLine("vector", 2)).text()).endsWith("code");
  }

  private static <T> List<T> only(Class<T> type, List<?> all) {
    return all.stream().filter(type::isInstance).map(type::cast).toList();
  }
}
