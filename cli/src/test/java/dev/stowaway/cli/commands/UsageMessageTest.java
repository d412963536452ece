package dev.stowaway.cli.commands;

import dev.stowaway.cli.Invocation;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UsageMessageTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "rnu main | 2 | Unknown command: 'rnu' (did you mean run? see 'stowaway --help')",
        "help run | 2 | Unknown command: 'help' (see 'stowaway --help')",
        "run --stat main | 125 | (did you mean --stats? see 'stowaway run --help')",
        "run --max-mem=1G main | 125 | did you mean --max-memory?",
        "explain main -o page.html --shceme tls | 2 | did you mean --scheme?",
        "run --max-time 1 main | 125 | '--max-time' (see 'stowaway run --help')",
        "run --set scan-stack main | 125 | Value for option '--set'",
        "run --seed x main | 125 | 'x' is not a whole number",
      })
  void aMistakeIsNamedAndOnlyANearNameIsOffered(String line, int status, String words) {
    Invocation.of((Object[]) line.split(" ")).assertSaysOnly(status, words);
  }
}
