package dev.stowaway.programs.generator;

/** What a throw or a catch clause names. */
sealed interface ExceptionType {
  /** The {@code ...} of a catch clause. It cannot be thrown. */
  record Any() implements ExceptionType {}

  record Int() implements ExceptionType {}

  record OfClass(int index, Passing passing) implements ExceptionType {}

  /** A throw makes no difference between the first two. */
  enum Passing {
    REFERENCE,
    VALUE,
    POINTER
  }
}
