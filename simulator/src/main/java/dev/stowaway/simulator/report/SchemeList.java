package dev.stowaway.simulator.report;

import dev.stowaway.simulator.run.SchemeChoice;
import dev.stowaway.unwinder.builtin.BuiltinScheme;
import dev.stowaway.unwinder.scheme.Repair;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Lists the built-in schemes and their settings, for a terminal. */
public final class SchemeList {
  private SchemeList() {}

  public static String text() {
    StringBuilder text = new StringBuilder("Where exception state lives (--scheme NAME):\n");
    BuiltinScheme.all().forEach(scheme -> text.append(row(scheme.name(), scheme.description())));
    text.append(row(SchemeChoice.STOCK, "in the program's own runtime, which runs unchanged"));
    text.append(row(SchemeChoice.NATIVE, "as in ra-slot, but by C++ that is linked into a source"));
    text.append("\nSettings of ra-slot (--set KEY=on or off); in ra-slot-literal all start off:\n");
    text.append(settings(Repair::isDefault));
    text.append("\nframe-table has those that are not about writing the slot, and these:\n");
    text.append(settings(repair -> !repair.isDefault()));
    return text
        + "\nFor a scheme of your own, give a .toml, .java, .cpp or .a file: see docs/proposals.md.\n";
  }

  private static String settings(Predicate<Repair> listed) {
    return Stream.of(Repair.values())
        .filter(listed)
        .map(repair -> row(repair.key(), "on   " + repair.description()))
        .collect(Collectors.joining());
  }

  private static String row(String name, String description) {
    return "  %-20s %s\n".formatted(name, description);
  }
}
