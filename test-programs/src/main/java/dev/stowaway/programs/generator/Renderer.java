package dev.stowaway.programs.generator;

import static java.util.stream.Collectors.joining;

import dev.stowaway.programs.generator.ExceptionType.OfClass;
import dev.stowaway.programs.generator.ExceptionType.Passing;
import dev.stowaway.programs.host.Bundle;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Writes a program's tree as C++, after the support code in {@code prelude.h}. */
final class Renderer {
  private static final String PRELUDE =
      Bundle.read("dev/stowaway/programs/generator/prelude.h", Files::readString);

  /** Finished declarations, each before its first use. */
  private final StringBuilder declarations = new StringBuilder();

  private Renderer() {}

  /** Each program has a namespace of its own, and {@code main} runs them in turn. */
  static String render(List<GeneratedProgram> programs) {
    StringBuilder text =
        new StringBuilder(
            "// Random exception programs.\nconst int slots = %s;\n%s"
                .formatted(Generator.SLOTS, PRELUDE));
    StringBuilder calls = new StringBuilder();
    for (GeneratedProgram program : programs) {
      String name = "seed_" + Long.toUnsignedString(program.seed());
      text.append("\nnamespace %s {\n%s}\n".formatted(name, new Renderer().declare(program)));
      calls.append("run_program(%s::program);\n".formatted(name));
    }
    return text + "\nint main() " + braced(calls.toString()) + "\n";
  }

  private String declare(GeneratedProgram program) {
    for (int i = 0; i < program.classes().size(); i++) {
      declareClass(i, program.classes().get(i));
    }
    define("void program()", block(program.body()));
    return declarations.toString();
  }

  private void declareClass(int index, ClassType type) {
    String bases = type.bases().stream().map(Renderer::base).collect(joining(", "));
    declarations.append(
        "struct C%s%s { Tag tag%1$s{%1$s}; };\n"
            .formatted(index, bases.isEmpty() ? "" : " : " + bases));
  }

  private static String base(ClassType.Base base) {
    return (base.isPublic() ? "" : "private ")
        + (base.isVirtual() ? "virtual C" : "C")
        + base.index();
  }

  private void define(String heading, String body) {
    declarations.append('\n').append(heading).append(' ').append(braced(body)).append('\n');
  }

  private static String braced(String body) {
    return body.isEmpty() ? "{}" : "{\n" + body.indent(2) + "}";
  }

  private String block(List<Statement> block) {
    return block.stream().map(statement -> statement(statement) + "\n").collect(joining());
  }

  private String statement(Statement statement) {
    int label = statement.label();
    String mostly = "if (likely(" + label + ")) ";
    Statement.Action action = statement.action();
    List<String> blocks = statement.blocks().stream().map(this::block).toList();
    if (action instanceof Statement.Probe) {
      return "probe(" + label + ");";
    } else if (action instanceof Statement.Throw thrown) {
      return mostly + "throw " + operand(thrown.type(), label) + ";";
    } else if (action instanceof Statement.Rethrow) {
      return mostly + "throw;";
    } else if (action instanceof Statement.Return) {
      return mostly + "return;";
    } else if (action instanceof Statement.Keep keep) {
      return "keep(" + keep.slot() + ");";
    } else if (action instanceof Statement.RethrowKept kept) {
      return mostly + "rethrow_kept(" + kept.slot() + ");";
    } else if (action instanceof Statement.Try attempt) {
      return tryStatement(label, attempt.clauses(), blocks);
    } else if (action instanceof Statement.Call call) {
      define("NOINLINE void call" + label + "()", withLiveValues(label, call, blocks.get(0)));
      return "call" + label + "();";
    } else if (action instanceof Statement.Guard) {
      return guard(label, blocks.get(0), blocks.get(1));
    } else if (action instanceof Statement.Repeat) {
      return "for (turn = 0; another_turn(); turn++) " + braced(blocks.get(0));
    }
    return threads(label, blocks);
  }

  private static String operand(ExceptionType type, int label) {
    if (type instanceof OfClass thrown) {
      return (thrown.passing() == Passing.POINTER ? "new C" : "C") + thrown.index() + "()";
    }
    return Integer.toString(label);
  }

  private static String tryStatement(int label, List<ExceptionType> clauses, List<String> blocks) {
    StringBuilder text = new StringBuilder("try " + braced(blocks.get(0)));
    for (int i = 0; i < clauses.size(); i++) {
      String parameter = "...";
      String value = "0";
      if (clauses.get(i) instanceof OfClass type) {
        String form =
            switch (type.passing()) {
              case REFERENCE -> "C%s& e";
              case VALUE -> "C%s e";
              case POINTER -> "const C%s* e";
            };
        parameter = form.formatted(type.index());
        value = (type.passing() == Passing.POINTER ? "e->tag" : "e.tag") + type.index() + ".id";
      } else if (clauses.get(i) instanceof ExceptionType.Int) {
        parameter = "int e";
        value = "e";
      }
      String report = "caught(%s, %s, %s);\n".formatted(label, i, value);
      text.append(" catch (" + parameter + ") ").append(braced(report + blocks.get(i + 1)));
    }
    return text.toString();
  }

  /** The values come from calls, so the compiler must keep them, and are printed at the end. */
  private static String withLiveValues(int label, Statement.Call call, String body) {
    List<String> integers = names("i", call.integers());
    List<String> doubles = names("d", call.doubles());
    return declare("unsigned long", integers, "next_integer()")
        + declare("double", doubles, "next_double()")
        + body
        + show("integers", label, integers)
        + show("doubles", label, doubles);
  }

  private static List<String> names(String prefix, int count) {
    return IntStream.range(0, count).mapToObj(i -> prefix + i).toList();
  }

  private static String declare(String type, List<String> names, String value) {
    return names.isEmpty()
        ? ""
        : names.stream()
            .map(name -> name + " = " + value)
            .collect(joining(", ", type + " ", ";\n"));
  }

  private static String show(String kind, int label, List<String> names) {
    return names.isEmpty()
        ? ""
        : "show_%s(%s, %s, %s);\n".formatted(kind, label, names.size(), String.join(", ", names));
  }

  private String guard(int label, String scope, String destructor) {
    define(
        "static void cleanup" + label + "()", "note(\"cleanup\", " + label + ");\n" + destructor);
    return braced("Guard<cleanup%s> guard;\n%s".formatted(label, scope));
  }

  private String threads(int label, List<String> blocks) {
    List<String> names = new ArrayList<>();
    for (String block : blocks) {
      String name = "thread" + label + "_" + names.size();
      define("void " + name + "()", block);
      names.add(name);
    }
    return "in_threads(" + String.join(", ", names) + ");";
  }
}
