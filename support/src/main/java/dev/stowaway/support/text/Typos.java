package dev.stowaway.support.text;

import java.util.stream.IntStream;

/** Measures how far a mistyped name is from a right one. */
public final class Typos {
  private Typos() {}

  /** The Levenshtein distance. */
  public static int edits(String a, String b) {
    int[] row = IntStream.rangeClosed(0, b.length()).toArray();
    for (int i = 0; i < a.length(); i++) {
      int diagonal = row[0]++;
      for (int j = 0; j < b.length(); j++) {
        int replaced = diagonal + (a.charAt(i) == b.charAt(j) ? 0 : 1);
        diagonal = row[j + 1];
        row[j + 1] = Math.min(replaced, 1 + Math.min(row[j], row[j + 1]));
      }
    }
    return row[b.length()];
  }
}
