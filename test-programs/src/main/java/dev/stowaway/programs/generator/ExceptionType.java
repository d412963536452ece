package dev.stowaway.programs.generator;

/** What a throw or a catch clause names. */
sealed interface ExceptionType {
  /** The {@code ...} of a catch clause. It cannot be thrown. */
  record Any() implements ExceptionType {}

  record Int() implements ExceptionType {}

  record OfClass(int index, Passing passing) implements ExceptionType {}

  /** How a class is thrown or caught. A throw treats the first two alike. */
  enum Passing {
    REFERENCE,
    VALUE,
    POINTER
  }
}
