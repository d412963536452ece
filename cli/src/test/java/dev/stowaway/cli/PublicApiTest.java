package dev.stowaway.cli;

import static dev.stowaway.cli.ManualPage.ROOT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.source.util.JavacTask;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaModifier;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.TypeElement;
import javax.lang.model.element.VariableElement;
import javax.lang.model.util.Elements;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;
import org.apiguardian.api.API;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/**
 * Holds the promises of docs/api.md, on the compiler's view of the types that are marked stable.
 */
class PublicApiTest {
  private static final Path RELEASED = Path.of("src/test/resources/released/api.txt");
  private static final Path ADDED = Path.of("src/test/resources/api-additions.txt");
  private static final Pattern TYPE_NAME =
      Pattern.compile("\\b(?:[a-z]\\w*\\.)+[A-Z]\\w*(?:\\.[A-Z]\\w*)*");

  /** Each type, followed by its members. */
  private static final List<Element> ELEMENTS = new ArrayList<>();

  private static final StringWriter DOCLINT = new StringWriter();
  private static Elements compiler;

  @BeforeAll
  static void compile() throws IOException {
    List<Path> sources =
        ModuleBoundariesTest.CLASSES.stream()
            .filter(type -> type.isTopLevelClass() && isStable(type))
            .map(JavaClass::getName)
            .sorted()
            .map(PublicApiTest::source)
            .toList();
    // Doclint's "missing" would also want a tag for every parameter and result.
    List<String> options = List.of("-proc:none", "-Xdoclint:all,-missing");
    JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
    StandardJavaFileManager files = javac.getStandardFileManager(null, null, UTF_8);
    JavacTask task =
        (JavacTask)
            javac.getTask(
                DOCLINT, files, null, options, null, files.getJavaFileObjectsFromPaths(sources));
    compiler = task.getElements();
    List<Element> types = new ArrayList<>();
    task.analyze().forEach(types::add);
    types.stream()
        .filter(type -> type.getEnclosingElement().getKind() == ElementKind.PACKAGE)
        .distinct()
        .sorted(Comparator.comparing(Element::toString))
        .forEach(PublicApiTest::collect);
  }

  @Test
  void everyPackageSaysWhetherItIsApi() {
    assertThat(ModuleBoundariesTest.CLASSES.stream().map(JavaClass::getPackage).distinct())
        .filteredOn(each -> !each.isAnnotatedWith(API.class))
        .as("packages that need a package-info.java with @API(status = INTERNAL)")
        .isEmpty();
  }

  @Test
  void theSurfaceIsTheReleasedOneWithTheApprovedAdditions() throws IOException {
    List<String> released = Files.readAllLines(RELEASED);
    List<String> surface = ELEMENTS.stream().map(PublicApiTest::signature).toList();
    List<String> added = new ArrayList<>(surface);
    List<String> later = Files.readAllLines(RELEASED.resolveSibling("0.2.0/api.txt"));
    released.forEach(added::remove);
    later.forEach(added::remove);
    if (Boolean.getBoolean("approve")) {
      Files.write(ADDED, added);
    }

    assertThat(surface)
        .as("a released line must stay")
        .containsSubsequence(released)
        .containsSubsequence(later);
    assertThat(added)
        .as("-Dapprove writes an addition that is meant to be public")
        .isEqualTo(Files.readAllLines(ADDED));
  }

  @Test
  void noSignatureExposesAnInternalType() {
    assertThat(ELEMENTS).isNotEmpty().allSatisfy(each -> requireOnlyApi(signature(each)));
  }

  @Test
  void theExampleUsesOnlyTheApi() throws IOException {
    try (Stream<Path> files = Files.walk(ROOT.resolve("examples/java-api/src/main"))) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        requireOnlyApi(Files.readString(file));
      }
    }
  }

  @Test
  void allOfItHasJavadoc() {
    assertThat(ELEMENTS)
        .filteredOn(each -> !isDocumented(each))
        .map(PublicApiTest::signature)
        .isEmpty();
    assertThat(DOCLINT.toString()).isEmpty();
  }

  private static boolean isStable(JavaClass type) {
    Optional<API> mark =
        type.tryGetAnnotationOfType(API.class)
            .or(() -> type.getPackage().tryGetAnnotationOfType(API.class));
    return type.getModifiers().contains(JavaModifier.PUBLIC)
        && mark.filter(api -> api.status() == API.Status.STABLE).isPresent();
  }

  private static Path source(String type) {
    return Stream.of(ROOT.toFile().list())
        .map(module -> ROOT.resolve(module + "/src/main/java/" + type.replace('.', '/') + ".java"))
        .filter(Files::exists)
        .findFirst()
        .orElseThrow();
  }

  private static void collect(Element element) {
    ELEMENTS.add(element);
    element.getEnclosedElements().stream()
        .filter(
            each ->
                each.getModifiers().contains(Modifier.PUBLIC)
                    || each.getModifiers().contains(Modifier.PROTECTED))
        .filter(each -> each.getKind() != ElementKind.RECORD_COMPONENT)
        .filter(each -> !(each instanceof ExecutableElement method && isImplied(method)))
        .sorted(
            Comparator.comparing((Element each) -> each instanceof TypeElement)
                .thenComparing(Element::toString))
        .forEach(PublicApiTest::collect);
  }

  /** What every enum or record has. A record's signature lists its components. */
  private static boolean isImplied(ExecutableElement method) {
    String name = method.getSimpleName().toString();
    TypeElement owner = (TypeElement) method.getEnclosingElement();
    return switch (owner.getKind()) {
      case ENUM -> List.of("values", "valueOf").contains(name);
      case RECORD ->
          List.of("equals", "hashCode", "toString").contains(name)
              || compiler.recordComponentFor(method) != null
              || (name.equals("<init>")
                  && method.getParameters().size() == owner.getRecordComponents().size());
      default -> false;
    };
  }

  private static String signature(Element element) {
    String modifiers =
        element.getModifiers().stream()
            .filter(each -> each != Modifier.PUBLIC)
            .map(each -> each + " ")
            .collect(Collectors.joining());
    if (element instanceof TypeElement type) {
      String components =
          type.getRecordComponents().stream()
              .map(each -> each.asType() + " " + each)
              .collect(Collectors.joining(", "));
      String supertypes =
          Stream.concat(Stream.of(type.getSuperclass()), type.getInterfaces().stream())
              .map(Object::toString)
              .filter(name -> !name.matches("none|java\\.lang\\.(Object|Record|Enum<.*)"))
              .map(name -> " : " + name)
              .collect(Collectors.joining());
      String kind = type.getKind().name().toLowerCase(Locale.ROOT);
      return modifiers
          + kind
          + " "
          + type
          + (components.isEmpty() ? "" : "(" + components + ")")
          + supertypes;
    } else if (element instanceof ExecutableElement method) {
      String thrown = method.getThrownTypes().isEmpty() ? "" : " throws " + method.getThrownTypes();
      return "  " + modifiers + method.getReturnType() + " " + method + thrown;
    } else if (element.getKind() == ElementKind.ENUM_CONSTANT) {
      return "  " + element;
    }
    Object value = ((VariableElement) element).getConstantValue();
    return "  "
        + modifiers
        + element.asType()
        + " "
        + element
        + (value == null ? "" : " = " + value);
  }

  private static void requireOnlyApi(String code) {
    List<String> api =
        ELEMENTS.stream().filter(TypeElement.class::isInstance).map(Element::toString).toList();
    assertThat(TYPE_NAME.matcher(code).results().map(MatchResult::group))
        .filteredOn(name -> !name.startsWith("java.") && !api.contains(name))
        .as("internal types in %s", code)
        .isEmpty();
  }

  private static boolean isDocumented(Element element) {
    String comment = compiler.getDocComment(element);
    if (comment == null) {
      return element.getAnnotation(Override.class) != null;
    }
    return !(element instanceof TypeElement type)
        || type.getRecordComponents().stream()
            .allMatch(each -> comment.contains("@param " + each + " "));
  }
}
