package dev.stowaway.cli.commands;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stowaway.cli.output.Console;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PlainRunTest {
  private final Console console = Console.system();

  @ParameterizedTest
  @ValueSource(
      strings = {"run a.out", "run run run", "run a.out --help -h --seed=1 - @file \"x\" a,b"})
  void isWhatTheParserWouldMake(String line) {
    String[] words = line.split(" ");
    Object parsed =
        StowawayCommand.parser(console, words)
            .parseArgs(words)
            .subcommand()
            .commandSpec()
            .userObject();

    assertThat(StowawayCommand.plainRun(console, words).orElseThrow())
        .usingRecursiveComparison()
        .ignoringFields("parent")
        .isEqualTo(parsed);
  }

  @ParameterizedTest
  @ValueSource(strings = {"run", "check a.out", "run --stats a.out", "run a.out -- x"})
  void leavesTheRestToTheParser(String line) {
    assertThat(StowawayCommand.plainRun(console, line.split(" "))).isEmpty();
  }
}
