package dev.stowaway.cli.commands;

import dev.stowaway.cli.output.Status;
import dev.stowaway.simulator.run.Doctor;
import java.io.PrintWriter;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParentCommand;

@Command(name = "doctor", description = "Show what is installed, and how to get the rest.")
final class DoctorCommand implements Callable<Integer> {
  @ParentCommand StowawayCommand parent;

  @Override
  public Integer call() {
    PrintWriter out = parent.console.out();
    String heading = "";
    for (Doctor.Finding finding : Doctor.examine()) {
      if (!finding.subject().equals(heading)) {
        heading = finding.subject();
        out.println(heading);
      }
      out.printf(
          "  %-8s %-22s %s%n",
          finding.present() ? "ok" : "missing", finding.purpose(), finding.detail());
    }
    return Status.OK;
  }
}
