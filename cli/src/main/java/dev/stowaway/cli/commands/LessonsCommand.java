package dev.stowaway.cli.commands;

import dev.stowaway.abi.isa.Isa;
import dev.stowaway.cli.output.Status;
import dev.stowaway.programs.lessons.Lesson;
import dev.stowaway.programs.lessons.Lessons;
import dev.stowaway.simulator.explain.CourseSite;
import dev.stowaway.simulator.run.Program;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "lessons",
    description = "List the lessons, or write the course as a static site.",
    sortOptions = false,
    abbreviateSynopsis = true,
    footer = {
      "",
      "  stowaway lessons -o course",
      "  stowaway lessons -o course --isa arm64,x86-64"
    })
final class LessonsCommand implements Callable<Integer> {
  @ParentCommand StowawayCommand parent;

  @Option(
      names = {"-o", "--output"},
      paramLabel = "DIR",
      description = "Write the site into this folder.")
  Optional<Path> output = Optional.empty();

  @Option(
      names = "--isa",
      paramLabel = "ISA",
      split = ",",
      defaultValue = "arm64",
      description = "The ISAs that the site covers. Default: arm64.")
  List<Isa> isas = List.of();

  @Override
  public Integer call() {
    PrintWriter out = parent.console.out();
    if (output.isPresent()) {
      int pages = CourseSite.write(output.get(), isas.stream().distinct().toList());
      out.println("Wrote " + pages + " pages. Open " + output.get().resolve(CourseSite.FRONT_PAGE));
      return Status.OK;
    }
    for (Lesson lesson : Lessons.all()) {
      out.printf(
          "%2s  %-22s  %s%n", lesson.number(), Program.LESSON + lesson.name(), lesson.title());
    }
    out.println();
    out.println("'stowaway lessons -o course' writes them as pages to step through.");
    return Status.OK;
  }
}
