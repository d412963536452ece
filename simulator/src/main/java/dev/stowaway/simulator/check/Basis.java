package dev.stowaway.simulator.check;

import java.util.Optional;

/**
 * What the runs of one program are judged by, besides the invariants.
 *
 * @param oracle empty where there is none, and for the run that may become the oracle
 * @param remark why there is none
 * @param suffices whether a run that keeps the invariants can pass
 */
record Basis(Optional<Oracle> oracle, String remark, boolean suffices) {
  /** For stock's own run, on a program with no expected file. */
  static final Basis INVARIANTS = new Basis(Optional.empty(), "", true);

  static Basis of(Oracle oracle) {
    return new Basis(Optional.of(oracle), "", true);
  }

  /** A runtime that has broken an invariant cannot be trusted with the right output. */
  static Basis of(Trial stock) {
    if (!stock.violations().isEmpty()) {
      return invariantsAlone("stock breaks " + stock.violations().get(0).invariant().name());
    }
    return stock.finished()
        ? of(Oracle.of(stock))
        : new Basis(
            Optional.empty(),
            "there is no expected file, and under stock " + stock.ending(),
            false);
  }

  static Basis invariantsAlone(String why) {
    return new Basis(
        Optional.empty(),
        "judged by the invariants alone, since there is no expected file and " + why,
        true);
  }
}
