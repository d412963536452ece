package dev.stowaway.simulator.tables;

import static dev.stowaway.abi.Spelling.hex;
import static java.util.stream.Collectors.joining;

import dev.stowaway.abi.bytes.RangeIndex;
import dev.stowaway.abi.elf.FileMemory;
import dev.stowaway.abi.frame.FrameDescription;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.abi.lsda.Action;
import dev.stowaway.abi.lsda.CallSite;
import dev.stowaway.abi.lsda.Lsda;
import dev.stowaway.support.text.Columns;
import dev.stowaway.traces.names.Names;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A function's exception table in words, with its call sites numbered from 1. */
final class CallSites {
  private record Numbered(int number, CallSite site) {}

  private final FileMemory memory;
  private final boolean hasTable;
  private final List<Numbered> sites = new ArrayList<>();
  private final Map<Long, List<Numbered>> byPad = new HashMap<>();
  private final RangeIndex<Numbered> byAddress;

  CallSites(FileMemory memory, Isa isa, Optional<FrameDescription> frame) {
    this.memory = memory;
    Optional<Lsda> table =
        frame.filter(each -> each.lsda().isPresent()).map(each -> Lsda.read(memory, isa, each));
    hasTable = table.isPresent();
    for (CallSite site : table.map(Lsda::callSites).orElse(List.of())) {
      Numbered numbered = new Numbered(sites.size() + 1, site);
      sites.add(numbered);
      if (site.landingPad() != 0) {
        byPad.computeIfAbsent(site.landingPad(), pad -> new ArrayList<>()).add(numbered);
      }
    }
    byAddress = new RangeIndex<>(sites, each -> each.site().range());
  }

  /** The number of the call site that covers an instruction; empty if none does. */
  String markAt(long address) {
    return byAddress.find(address).map(each -> "#" + each.number()).orElse("");
  }

  /** Describes the landing pad at an address, if there is one, and the call sites that use it. */
  Optional<String> padAt(long address) {
    return Optional.ofNullable(byPad.get(address))
        .map(
            landing ->
                "landing pad of %s: %s"
                    .formatted(
                        landing.stream().map(each -> "#" + each.number()).collect(joining(", ")),
                        landing.stream()
                            .map(each -> actions(each.site()))
                            .distinct()
                            .collect(joining("; "))));
  }

  List<String> table() {
    if (!hasTable) {
      return List.of("No exception table: the function has no handler and no cleanup.");
    }
    Columns table = new Columns("  ");
    for (Numbered each : sites) {
      CallSite site = each.site();
      boolean lands = site.landingPad() != 0;
      table.add(
          "#" + each.number(),
          FunctionTables.span(site.range()),
          lands ? "lands at " + hex(site.landingPad()) : "no landing pad",
          lands ? actions(site) : "an exception passes through");
    }
    List<String> lines = new ArrayList<>(List.of("Call sites"));
    lines.addAll(table.lines());
    lines.add(
        "  In C++, an exception from %s terminates the program."
            .formatted(sites.isEmpty() ? "any call here" : "any other call"));
    return lines;
  }

  /** Describes a call site's actions, in the order in which they are tried. */
  private String actions(CallSite site) {
    return site.actions().isEmpty()
        ? "cleanup"
        : site.actions().stream().map(this::action).collect(joining(", "));
  }

  private String action(Action action) {
    if (action instanceof Action.Catch handler) {
      String type = handler.typeInfo() == 0 ? "..." : type(handler.typeInfo());
      return "catch (%s) [selector %s]".formatted(type, handler.selector());
    } else if (action instanceof Action.Specification allowed) {
      String types = allowed.typeInfos().stream().map(this::type).collect(joining(", "));
      return "throw (%s) [selector %s]".formatted(types, allowed.selector());
    }
    return "cleanup";
  }

  private String type(long typeInfo) {
    return Names.type(memory.typeName(typeInfo));
  }
}
