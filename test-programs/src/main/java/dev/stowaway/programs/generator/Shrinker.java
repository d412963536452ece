package dev.stowaway.programs.generator;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** Cuts a failing program down until no single cut keeps it failing. */
public final class Shrinker {
  private Shrinker() {}

  /**
   * Returns the smallest program found that still fails. Each candidate is as well defined as the
   * original, and strictly simpler, so the search ends.
   */
  public static GeneratedProgram shrink(
      GeneratedProgram program, Predicate<GeneratedProgram> stillFails) {
    GeneratedProgram best = program;
    List<GeneratedProgram> candidates = candidates(best);
    // Each try costs a compilation. After a success, go on from the same position and wrap round:
    // the cuts before it have just been refused.
    int position = 0;
    int refused = 0;
    while (refused < candidates.size()) {
      position %= candidates.size();
      if (stillFails.test(candidates.get(position))) {
        best = candidates.get(position);
        candidates = candidates(best);
        refused = 0;
      } else {
        position++;
        refused++;
      }
    }
    return best;
  }

  private static List<GeneratedProgram> candidates(GeneratedProgram program) {
    List<GeneratedProgram> all = new ArrayList<>();
    List<ClassType> classes = program.classes();
    for (List<Statement> body : simplerBlocks(program.body())) {
      all.add(new GeneratedProgram(program.seed(), classes, body));
    }
    for (int i = 0; i < classes.size(); i++) {
      List<ClassType.Base> bases = classes.get(i).bases();
      for (int base = 0; base < bases.size(); base++) {
        ClassType simpler = new ClassType(replace(bases, base, List.of()));
        all.add(
            new GeneratedProgram(
                program.seed(), replace(classes, i, List.of(simpler)), program.body()));
      }
    }
    return all.stream().filter(GeneratedProgram::isWellFormed).toList();
  }

  /** Large cuts come first: drop a statement, keep only one of its blocks, then work inside it. */
  private static List<List<Statement>> simplerBlocks(List<Statement> block) {
    List<List<Statement>> all = new ArrayList<>();
    for (int i = 0; i < block.size(); i++) {
      all.add(replace(block, i, List.of()));
      for (List<Statement> inner : block.get(i).blocks()) {
        if (!inner.isEmpty()) {
          all.add(replace(block, i, inner));
        }
      }
      for (Statement simpler : simplerStatements(block.get(i))) {
        all.add(replace(block, i, List.of(simpler)));
      }
    }
    return all;
  }

  private static List<Statement> simplerStatements(Statement statement) {
    List<Statement> all = new ArrayList<>();
    int label = statement.label();
    List<List<Statement>> blocks = statement.blocks();
    if (statement.action() instanceof Statement.Try attempt && attempt.clauses().size() > 1) {
      for (int i = 0; i < attempt.clauses().size(); i++) {
        Statement.Try fewer = new Statement.Try(replace(attempt.clauses(), i, List.of()));
        all.add(new Statement(label, fewer, replace(blocks, i + 1, List.of())));
      }
    }
    if (statement.action() instanceof Statement.Call call) {
      if (call.integers() > 0) {
        all.add(new Statement(label, new Statement.Call(0, call.doubles()), blocks));
      }
      if (call.doubles() > 0) {
        all.add(new Statement(label, new Statement.Call(call.integers(), 0), blocks));
      }
    }
    for (int i = 0; i < blocks.size(); i++) {
      for (List<Statement> simpler : simplerBlocks(blocks.get(i))) {
        all.add(new Statement(label, statement.action(), replace(blocks, i, List.of(simpler))));
      }
    }
    return all;
  }

  private static <T> List<T> replace(List<T> list, int index, List<T> replacement) {
    List<T> copy = new ArrayList<>(list);
    copy.remove(index);
    copy.addAll(index, replacement);
    return copy;
  }
}
