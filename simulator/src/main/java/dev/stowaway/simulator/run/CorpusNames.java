package dev.stowaway.simulator.run;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.programs.Choices;
import dev.stowaway.programs.corpus.Corpus;
import dev.stowaway.programs.source.TestProgram;
import dev.stowaway.support.text.Text;
import dev.stowaway.support.text.Typos;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Looks up a name that a user typed. The corpus is too long to list in a refusal. */
final class CorpusNames {
  private static final int OFFERED = 3;
  private static final int MAX_SHOWN = 100;

  private CorpusNames() {}

  static TestProgram find(String name) {
    return Corpus.programs().stream()
        .filter(program -> program.name().equals(name))
        .findFirst()
        .orElseThrow(() -> unknown(Text.safe(name, MAX_SHOWN)));
  }

  private static StowawayException unknown(String typed) {
    List<String> nearest =
        Corpus.programs().stream()
            .map(TestProgram::name)
            .sorted(Comparator.comparingInt(name -> distance(typed, name)))
            .limit(OFFERED)
            .toList();
    return new StowawayException(
        "the corpus has no program '%s'; try %s".formatted(typed, Choices.list(nearest)));
  }

  /** To the whole name or to one of its words, since a user may remember only the subject. */
  private static int distance(String typed, String name) {
    return Stream.concat(Stream.of(name), Stream.of(name.split("_", -1)))
        .mapToInt(part -> Typos.edits(typed, part))
        .min()
        .orElseThrow();
  }
}
