package dev.stowaway.simulator.proposal;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.unwinder.scheme.Scheme;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A proposal that is one Java source file. Its mistakes are reported by file and line. */
final class JavaProposal {
  private final Path file;
  private final List<Class<?>> classes;

  private JavaProposal(Path file, List<Class<?>> classes) {
    this.file = file;
    this.classes = classes;
  }

  static Supplier<Scheme> compile(Path file, String source) {
    JavaProposal proposal = new JavaProposal(file, SourceCompiler.compile(file, source));
    Class<?> type = proposal.schemeClass();
    proposal.requireStateless(type);
    Scheme scheme = proposal.guarded(proposal.instantiate(type));
    return () -> scheme;
  }

  private Class<?> schemeClass() {
    List<Class<?>> schemes =
        classes.stream()
            .filter(Scheme.class::isAssignableFrom)
            .filter(type -> !Modifier.isAbstract(type.getModifiers()))
            .toList();
    if (schemes.size() != 1) {
      throw new StowawayException(
          "%s has %d classes that implement %s; it needs exactly one"
              .formatted(file, schemes.size(), Scheme.class.getName()));
    }
    return schemes.get(0);
  }

  /** Refuses a scheme with state in Java, whose accesses would be atomic and never counted. */
  private void requireStateless(Class<?> scheme) {
    for (Class<?> type : classes) {
      for (Field field : type.getDeclaredFields()) {
        boolean outlivesCall =
            type.isAssignableFrom(scheme) || Modifier.isStatic(field.getModifiers());
        if (outlivesCall && !field.isSynthetic() && !isConstant(field)) {
          throw new StowawayException(
              "%s: the field '%s' could keep state in Java; make it a final number or string, and keep state in guest memory, through the Port"
                  .formatted(file, field.getName()));
        }
      }
    }
  }

  private static boolean isConstant(Field field) {
    Class<?> type = field.getType();
    return Modifier.isFinal(field.getModifiers())
        && (type.isPrimitive() || type == String.class || type.isEnum());
  }

  private Scheme instantiate(Class<?> type) {
    try {
      Constructor<?> constructor = type.getDeclaredConstructor();
      constructor.setAccessible(true);
      return (Scheme) constructor.newInstance();
    } catch (InvocationTargetException | ExceptionInInitializerError e) {
      throw threw(e.getCause() == null ? e : e.getCause());
    } catch (ReflectiveOperationException e) {
      throw new StowawayException(
          "%s: %s needs a constructor without parameters; add one, and make a nested class static"
              .formatted(file, type.getSimpleName()),
          e);
    }
  }

  private Scheme guarded(Scheme scheme) {
    return (Scheme)
        Proxy.newProxyInstance(
            Scheme.class.getClassLoader(),
            new Class<?>[] {Scheme.class},
            (proxy, method, arguments) -> invoke(scheme, method, arguments));
  }

  private @Nullable Object invoke(Scheme scheme, Method method, Object[] arguments)
      throws Throwable {
    try {
      return method.invoke(scheme, arguments);
    } catch (InvocationTargetException e) {
      Throwable cause = e.getCause() == null ? e : e.getCause();
      // The simulator's own exceptions, such as a fault in guest memory, pass through.
      throw cause.getClass().getName().startsWith("dev.stowaway.") ? cause : threw(cause);
    }
  }

  private StowawayException threw(Throwable cause) {
    Optional<StackTraceElement> place =
        Stream.of(cause.getStackTrace())
            .filter(at -> classes.stream().anyMatch(c -> c.getName().equals(at.getClassName())))
            .findFirst();
    return new StowawayException(
        "%s%s: the scheme threw %s"
            .formatted(file, place.map(at -> ":" + at.getLineNumber()).orElse(""), cause),
        cause);
  }
}
