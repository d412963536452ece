package dev.stowaway.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stowaway.cli.commands.StowawayCommand;
import dev.stowaway.cli.output.Console;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.util.stream.Stream;

/** One use of the command line, within the test's JVM. */
public record Invocation(int status, String out, String err) {
  public static Invocation of(Object... arguments) {
    return withInput("", arguments);
  }

  static Invocation withInput(String stdin, Object... arguments) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    Console console = Console.of(new ByteArrayInputStream(stdin.getBytes(UTF_8)), out, err, false);
    int status =
        StowawayCommand.execute(
            console, Stream.of(arguments).map(String::valueOf).toArray(String[]::new));
    return new Invocation(status, out.toString(UTF_8), err.toString(UTF_8));
  }

  /** It printed nothing but one line of its own, with these words. */
  public void assertSaysOnly(int expectedStatus, String... words) {
    assertThat(err).startsWith("stowaway: ").hasLineCount(1).contains(words);
    assertThat(out).isEmpty();
    assertThat(status).as(err).isEqualTo(expectedStatus);
  }
}
