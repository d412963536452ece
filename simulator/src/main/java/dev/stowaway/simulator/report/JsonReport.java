package dev.stowaway.simulator.report;

import static dev.stowaway.abi.Spelling.hex;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.stowaway.simulator.check.Result;
import dev.stowaway.simulator.check.Subject;
import dev.stowaway.simulator.cost.Costs;
import dev.stowaway.simulator.cost.Counts;
import dev.stowaway.simulator.cost.GuestCounts;
import dev.stowaway.simulator.cost.Sample;
import dev.stowaway.simulator.monitor.Violation;
import dev.stowaway.simulator.run.SchemeChoice;
import dev.stowaway.unwinder.record.Operation;
import java.util.List;
import java.util.Map;

/** A check as JSON, with the fields that docs/check.md lists. */
public final class JsonReport {
  private static final ObjectMapper JSON = new ObjectMapper();

  private JsonReport() {}

  public static String of(CheckReport report) {
    ObjectNode root = JSON.createObjectNode();
    report.notes().forEach(root.putArray("notes")::add);
    ArrayNode results = root.putArray("results");
    report.results().forEach(result -> fill(results.addObject(), result));
    ArrayNode costs = root.putArray("costs");
    report.costs().forEach(each -> fill(costs.addObject(), each));
    return root.toPrettyString() + "\n";
  }

  static void putGuest(ObjectNode node, Map<Operation, GuestCounts> operations) {
    ObjectNode byName = node.putObject("guestOperations");
    operations.forEach(
        (operation, counts) -> byName.set(operation.key(), JSON.valueToTree(counts)));
  }

  private static void fill(ObjectNode row, Result result) {
    Subject subject = result.subject();
    row.put("program", subject.name());
    row.put("path", subject.given());
    row.put("isa", subject.isa().toString());
    subject.build().ifPresent(build -> row.put("build", build.label()));
    fill(row, result.scheme());
    row.put("verdict", result.verdict().toString());
    row.put("reason", result.reason());
    result.status().ifPresent(status -> row.put("status", status));
    ArrayNode violations = row.putArray("violations");
    result.violations().forEach(violation -> fill(violations.addObject(), violation));
    result.warnings().forEach(row.putArray("warnings")::add);
    row.put("usedThreadIdentity", result.usedThreadIdentity());
    row.put("command", result.command());
    fill(row, result.costs());
  }

  private static void fill(ObjectNode node, SchemeChoice scheme) {
    node.put("scheme", scheme.name());
    scheme.settings().forEach(node.putObject("settings")::put);
  }

  private static void fill(ObjectNode node, Violation violation) {
    node.put("invariant", violation.invariant().name());
    node.put("detail", violation.detail());
    node.put("event", violation.event());
    node.put("thread", violation.thread());
    node.put("task", violation.context().task());
    node.put("function", violation.site().function());
    node.put("pc", hex(violation.site().pc()));
    node.put("instruction", violation.site().instruction());
    node.put("source", violation.site().source());
  }

  private static void fill(ObjectNode node, Map<Operation, Counts> operations) {
    ObjectNode byName = node.putObject("operations");
    operations.forEach(
        (operation, counts) -> byName.set(operation.key(), JSON.valueToTree(counts)));
  }

  private static void fill(ObjectNode node, Costs costs) {
    fill(node, costs.scheme());
    node.put("isa", costs.isa().toString());
    costs.bytesPerThread().ifPresent(bytes -> node.put("bytesPerThread", bytes));
    costs.bytesPerException().ifPresent(bytes -> node.put("bytesPerException", bytes));
    costs.size().ifPresent(size -> node.set("linkedBytes", JSON.valueToTree(size)));
    ObjectNode scenarios = node.putObject("scenarios");
    costs
        .samples()
        .forEach((each, samples) -> fill(scenarios.putArray(each.key()), samples, costs.scheme()));
  }

  private static void fill(ArrayNode array, List<Sample> samples, SchemeChoice scheme) {
    for (Sample sample : samples) {
      ObjectNode point = array.addObject().put("depth", sample.depth());
      if (scheme.runsInGuest()) {
        point.put("instructions", sample.instructions());
        putGuest(point, sample.guest());
      } else {
        fill(point, sample.operations());
      }
    }
  }
}
