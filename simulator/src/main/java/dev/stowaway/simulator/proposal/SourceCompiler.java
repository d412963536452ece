package dev.stowaway.simulator.proposal;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.unwinder.scheme.Scheme;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Writer;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

/** Compiles one Java source file in memory, against the {@link Scheme} interface. */
final class SourceCompiler {
  private static final int MAX_ERRORS_SHOWN = 5;

  private final Path file;
  private final Map<String, ByteArrayOutputStream> classFiles = new TreeMap<>();

  private SourceCompiler(Path file) {
    this.file = file;
  }

  /** The file's classes, loaded and not yet initialised. */
  static List<Class<?>> compile(Path file, String source) {
    JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
    if (javac == null) {
      throw new StowawayException(
          "compiling %s needs a JDK, and this Java has no compiler; on Debian, install openjdk-17-jdk-headless"
              .formatted(file));
    }
    SourceCompiler compiler = new SourceCompiler(file);
    try (StandardJavaFileManager files = javac.getStandardFileManager(null, Locale.ROOT, null)) {
      files.setLocationFromPaths(
          StandardLocation.CLASS_PATH, List.of(homeOf(Scheme.class), homeOf(Isa.class)));
      compiler.run(javac, files, source);
      return compiler.load();
    } catch (IOException | URISyntaxException | ClassNotFoundException | SecurityException e) {
      throw new StowawayException("cannot compile %s: %s".formatted(file, e.getMessage()), e);
    }
  }

  private static Path homeOf(Class<?> type) throws URISyntaxException {
    return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI());
  }

  private void run(JavaCompiler javac, JavaFileManager files, String source) {
    DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();
    boolean compiled =
        javac
            .getTask(
                Writer.nullWriter(),
                inMemory(files),
                diagnostics,
                List.of("-proc:none"),
                null,
                List.of(sourceObject(source)))
            .call();
    if (!compiled) {
      throw new StowawayException(
          diagnostics.getDiagnostics().stream()
              .filter(each -> each.getKind() == Diagnostic.Kind.ERROR)
              .limit(MAX_ERRORS_SHOWN)
              .map(this::describe)
              .collect(Collectors.joining("\n")));
    }
  }

  private String describe(Diagnostic<? extends JavaFileObject> error) {
    String message =
        error.getMessage(Locale.ROOT).replaceAll("\\R\\s*", "; ").replaceAll(" +", " ");
    return "%s:%d: %s".formatted(file, Math.max(error.getLineNumber(), 1), message);
  }

  private JavaFileObject sourceObject(String source) {
    return new SimpleJavaFileObject(file.toUri(), JavaFileObject.Kind.SOURCE) {
      @Override
      public CharSequence getCharContent(boolean ignoreEncodingErrors) {
        return source;
      }

      /** As with {@code java File.java}, the class need not be named after its file. */
      @Override
      public boolean isNameCompatible(String simpleName, Kind kind) {
        return !simpleName.endsWith("-info");
      }
    };
  }

  private JavaFileManager inMemory(JavaFileManager files) {
    return new ForwardingJavaFileManager<>(files) {
      @Override
      public JavaFileObject getJavaFileForOutput(
          Location location, String name, JavaFileObject.Kind kind, FileObject sibling) {
        return new SimpleJavaFileObject(file.toUri(), kind) {
          @Override
          public OutputStream openOutputStream() {
            return classFiles.computeIfAbsent(name, unused -> new ByteArrayOutputStream());
          }
        };
      }
    };
  }

  private List<Class<?>> load() throws ClassNotFoundException {
    ClassLoader loader =
        new ClassLoader(Scheme.class.getClassLoader()) {
          @Override
          protected Class<?> findClass(String name) throws ClassNotFoundException {
            ByteArrayOutputStream bytes = classFiles.get(name);
            if (bytes == null) {
              throw new ClassNotFoundException(name);
            }
            return defineClass(name, bytes.toByteArray(), 0, bytes.size());
          }
        };
    List<Class<?>> classes = new ArrayList<>();
    for (String name : classFiles.keySet()) {
      classes.add(loader.loadClass(name));
    }
    return classes;
  }
}
