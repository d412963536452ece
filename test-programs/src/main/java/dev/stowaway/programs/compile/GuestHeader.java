package dev.stowaway.programs.compile;

import dev.stowaway.programs.host.Bundle;
import java.nio.file.Files;
import java.nio.file.Path;

/** The header with which a program polls, masks and interrupts. */
public final class GuestHeader {
  public static final String NAME = "stowaway.h";

  /** The header is kept with those of the lessons, since one lesson includes it. */
  private static final String RESOURCE = "lessons/support/include/" + NAME;

  private GuestHeader() {}

  public static String text() {
    return Bundle.read(RESOURCE, Files::readString);
  }

  /** A folder that holds nothing else, and whose name changes with the header's text. */
  static Path folder() {
    return Bundle.extract(RESOURCE).resolveSibling(".").normalize();
  }
}
