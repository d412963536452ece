package dev.stowaway.cli.options;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.programs.ProgramException;
import dev.stowaway.programs.toolchain.Build;
import dev.stowaway.simulator.interrupt.InterruptSettings;
import java.time.Duration;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads the values that several commands' options take. */
public final class Converters {
  private Converters() {}

  public static Isa isa(String name) {
    String known = Stream.of(Isa.values()).map(Isa::toString).collect(Collectors.joining(", "));
    return Isa.named(name)
        .orElseThrow(
            () -> new TypeConversionException("'%s' is not one of %s".formatted(name, known)));
  }

  public static InterruptSettings.Mode breakerMode(String name) {
    try {
      return InterruptSettings.Mode.named(name);
    } catch (StowawayException e) {
      throw new TypeConversionException(e.getMessage());
    }
  }

  public static Build build(String label) {
    try {
      return Build.parse(label);
    } catch (ProgramException e) {
      throw new TypeConversionException(e.getMessage());
    }
  }

  public static long wholeNumber(String text) {
    try {
      return Long.parseLong(text);
    } catch (NumberFormatException e) {
      throw new TypeConversionException(
          "'%s' is not a whole number of up to 18 decimal digits".formatted(text));
    }
  }

  /** A whole number above 0. */
  public static final class Positive implements ITypeConverter<Long> {
    @Override
    public Long convert(String text) {
      if (!text.matches("\\d{1,18}") || Long.parseLong(text) == 0) {
        throw new TypeConversionException("'%s' is not a whole number above 0".formatted(text));
      }
      return Long.valueOf(text);
    }
  }

  public static Duration seconds(String text) {
    if (!text.matches("\\d{1,9}(\\.\\d{1,9})?") || Double.parseDouble(text) == 0) {
      throw new TypeConversionException(
          "'%s' is not a number of seconds above 0, such as 10 or 0.5".formatted(text));
    }
    return Duration.parse("PT" + text + "S");
  }
}
