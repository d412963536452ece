package dev.stowaway.cli;

import dev.stowaway.cli.commands.StowawayCommand;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;

/**
 * The help of every command, in the macros of groff_man(7). picocli's own generator writes
 * AsciiDoc, which would bring a Ruby interpreter into the build.
 */
final class ManPage {
  private static final String HEAD =
      """
      .TH STOWAWAY 1 "" "%s"
      .nh
      .ad l
      .SH NAME
      stowaway \\- run C++ exceptions without thread-local storage
      .SH SYNOPSIS
      \\fBstowaway\\fR \\fICOMMAND\\fR [\\fIOPTIONS\\fR] [\\fIARGUMENTS\\fR]
      .SH DESCRIPTION
      """;

  private static final String TAIL =
      """
      .SH EXIT STATUS
      \\fBrun\\fR exits as described above. The other commands exit with 0 (fine), 1 (a difference
      or a failure was found), 2 (bad usage or input) or 3 (no failure, but a budget ran out).
      .SH ENVIRONMENT
      .TP
      .B JAVA_HOME
      The JDK to use, 17 or later. By default it is found on the PATH.
      .TP
      .B STOWAWAY_JAVA_OPTS
      Further options for Java, such as \\-Xmx8g.
      .TP
      .B STOWAWAY_CACHE
      Where compiled programs are kept. Default: $XDG_CACHE_HOME/stowaway, or .cache/stowaway in
      the home folder.
      .TP
      .B NO_COLOR
      If set, no colour is used.
      .SH SEE ALSO
      The manual begins at share/doc/stowaway/README.md in the installation.
      """;

  private final StringBuilder page = new StringBuilder(HEAD.formatted(StowawayCommand.release()));

  private ManPage() {}

  static String of(CommandSpec top) {
    ManPage man = new ManPage();
    man.describe(top);
    man.line(".SH COMMANDS");
    for (CommandLine command : top.subcommands().values()) {
      man.line(".SS " + synopsis(command.getCommandSpec()));
      man.describe(command.getCommandSpec());
    }
    return man.page + TAIL;
  }

  private static String synopsis(CommandSpec command) {
    String options = ownOptions(command).findAny().isPresent() ? " [OPTIONS]" : "";
    return command.positionalParameters().stream()
        .map(parameter -> " " + label(parameter))
        .collect(Collectors.joining("", command.qualifiedName() + options, ""));
  }

  private static String label(PositionalParamSpec parameter) {
    String label = parameter.paramLabel() + (parameter.isMultiValue() ? "..." : "");
    return parameter.arity().min() == 0 ? "[" + label + "]" : label;
  }

  private static Stream<OptionSpec> ownOptions(CommandSpec command) {
    return command.options().stream().filter(option -> !option.inherited() && !option.hidden());
  }

  private void describe(CommandSpec command) {
    text(command.usageMessage().description());
    command.positionalParameters().forEach(each -> item("\\fI" + each.paramLabel(), each));
    ownOptions(command).forEach(option -> item(tag(option), option));
    for (String paragraph : String.join("\n", command.usageMessage().footer()).split("\n\n", -1)) {
      String[] lines =
          paragraph.formatted().lines().filter(l -> !l.isEmpty()).toArray(String[]::new);
      if (lines.length > 0) {
        boolean examples = lines[0].startsWith(" ");
        line(examples ? ".PP\n.EX" : ".PP");
        text(lines);
        page.append(examples ? ".EE\n" : "");
      }
    }
  }

  private static String tag(OptionSpec option) {
    String value = option.arity().max() == 0 ? "" : " \\fI" + escape(option.paramLabel());
    return "\\fB" + escape(String.join(", ", option.names())) + value;
  }

  private void item(String tag, ArgSpec argument) {
    line(".TP\n" + tag + "\\fR");
    text(argument.description());
  }

  /** The empty escape keeps a line that starts with a full stop from being a request. */
  private void text(String... lines) {
    Stream.of(lines).forEach(each -> line("\\&" + escape(each)));
  }

  private static String escape(String text) {
    return text.replace("\\", "\\e").replace("-", "\\-").replace("'", "\\(aq");
  }

  private void line(String line) {
    page.append(line).append('\n');
  }
}
