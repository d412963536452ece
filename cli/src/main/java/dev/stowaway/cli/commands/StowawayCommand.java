package dev.stowaway.cli.commands;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.cli.options.Converters;
import dev.stowaway.cli.output.Console;
import dev.stowaway.cli.output.Status;
import dev.stowaway.programs.ProgramException;
import dev.stowaway.programs.toolchain.Build;
import dev.stowaway.simulator.interrupt.InterruptSettings;
import dev.stowaway.support.file.ClosedPipe;
import dev.stowaway.support.text.Text;
import java.nio.file.InvalidPathException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.ResourceBundle;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Ansi;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.Spec;

/** The top of the command line. It also turns every failure into a line and a status. */
@Command(
    name = "stowaway",
    description = "Runs C++ programs on an exception runtime that needs no thread-local storage.",
    footer = {"", "Start with 'stowaway demo'. 'stowaway COMMAND --help' describes a command."})
public final class StowawayCommand implements Callable<Integer> {
  private static final String DEBUG = "stowaway.debug";

  private static final List<Class<?>> COMMANDS =
      List.of(
          DemoCommand.class,
          RunCommand.class,
          CheckCommand.class,
          ExploreCommand.class,
          SchemesCommand.class,
          RuntimeCommand.class,
          ReplayCommand.class,
          DiffCommand.class,
          ExportCommand.class,
          HeaderCommand.class,
          ExplainCommand.class,
          TablesCommand.class,
          LessonsCommand.class,
          DoctorCommand.class);

  final Console console;

  @Spec CommandSpec spec;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      order = 200,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  @Option(
      names = {"-V", "--version"},
      description = "Show the version.")
  boolean version;

  private StowawayCommand(Console console) {
    this.console = console;
  }

  /** The parser for these arguments. With none, it knows every command. */
  public static CommandLine parser(Console console, String... arguments) {
    CommandLine line = new CommandLine(new StowawayCommand(console));
    commandsFor(arguments).forEach(line::addSubcommand);
    line.registerConverter(Isa.class, Converters::isa)
        .registerConverter(Build.class, Converters::build)
        .registerConverter(InterruptSettings.Mode.class, Converters::breakerMode)
        .registerConverter(Duration.class, Converters::seconds)
        .registerConverter(long.class, Converters::wholeNumber)
        .registerConverter(Long.class, Converters::wholeNumber)
        .setExpandAtFiles(false)
        .setOut(console.out())
        .setErr(console.err())
        .setColorScheme(CommandLine.Help.defaultColorScheme(console.colour() ? Ansi.ON : Ansi.OFF))
        .setParameterExceptionHandler((problem, given) -> badUsage(console, problem))
        .setExecutionExceptionHandler(
            (problem, command, parsed) -> failed(console, problem, command));
    // After an unknown command, as in "help run", the next word is no command either.
    line.getCommandSpec().parser().stopAtUnmatched(true);
    // The arguments after the program belong to the guest.
    line.getSubcommands()
        .values()
        .forEach(each -> each.setStopAtPositional(each.getCommand() instanceof RunCommand));
    return line;
  }

  public static int execute(Console console, String... arguments) {
    Optional<RunCommand> plain = plainRun(console, arguments);
    return plain.isPresent() ? execute(console, plain.get()) : parseAndExecute(console, arguments);
  }

  /** {@code run} with no option needs no parser, which would take a quarter of a short run. */
  static Optional<RunCommand> plainRun(Console console, String... arguments) {
    List<String> words = List.of(arguments);
    if (words.size() < 2
        || !words.get(0).equals("run")
        || words.get(1).startsWith("-")
        || words.contains("--")) {
      return Optional.empty();
    }
    RunCommand run = new RunCommand();
    run.parent = new StowawayCommand(console);
    run.given = words.get(1);
    run.arguments.addAll(words.subList(2, words.size()));
    return Optional.of(run);
  }

  private static int execute(Console console, RunCommand run) {
    try {
      int status = run.call();
      console.finish();
      return status;
    } catch (RuntimeException | VirtualMachineError | LinkageError | AssertionError problem) {
      return failed(console, problem, Status.COULD_NOT_RUN);
    }
  }

  private static int parseAndExecute(Console console, String... arguments) {
    CommandLine line = parser(console, arguments);
    int status;
    try {
      status = line.execute(arguments);
      console.finish();
    } catch (StowawayException | VirtualMachineError | LinkageError | AssertionError problem) {
      // picocli's handler gets neither errors nor what happens after a command.
      List<CommandLine> commands = line.getParseResult().asCommandLineList();
      status = failed(console, problem, commands.get(commands.size() - 1));
    }
    return status;
  }

  /** Registers only the named command, since picocli takes longer over each than a small run. */
  private static List<Class<?>> commandsFor(String... arguments) {
    for (Class<?> command : COMMANDS) {
      if (arguments.length > 0
          && command.getAnnotation(Command.class).name().equals(arguments[0])) {
        return List.of(command);
      }
    }
    return COMMANDS;
  }

  @Override
  public Integer call() {
    if (version) {
      console.out().println(release());
      return Status.OK;
    }
    spec.commandLine().usage(console.err());
    return Status.BAD_INPUT;
  }

  /** The name and version. */
  public static String release() {
    return "stowaway " + ResourceBundle.getBundle("dev.stowaway.cli.build").getString("version");
  }

  private static int badUsage(Console console, ParameterException problem) {
    console.say(Text.safe(UsageMessage.of(problem)));
    return problem.getCommandLine().getCommandSpec().exitCodeOnInvalidInput();
  }

  private static int failed(Console console, Throwable problem, CommandLine command) {
    return failed(console, problem, command.getCommandSpec().exitCodeOnInvalidInput());
  }

  private static int failed(Console console, Throwable problem, int status) {
    if (ClosedPipe.isCauseOf(problem)) {
      return Status.CLOSED_PIPE;
    } else if (problem instanceof StowawayException
        || problem instanceof ProgramException
        || problem instanceof InvalidPathException) {
      // Only a compiler's messages have several lines.
      String message = String.valueOf(problem.getMessage());
      console.say(message.lines().map(Text::safe).collect(Collectors.joining("\n")));
    } else if (problem instanceof OutOfMemoryError) {
      console.say("Java ran out of memory; give it more, as with STOWAWAY_JAVA_OPTS=-Xmx8g");
    } else if (Boolean.getBoolean(DEBUG)) {
      problem.printStackTrace(console.err());
    } else {
      console.say(
          "a bug in Stowaway stopped the command (%s); please report it, with the stack trace that STOWAWAY_JAVA_OPTS=-D%s=true prints"
              .formatted(Text.safe(problem.toString()), DEBUG));
    }
    return status;
  }
}
