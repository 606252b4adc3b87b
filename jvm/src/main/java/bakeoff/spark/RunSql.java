package bakeoff.spark;

import java.lang.reflect.InvocationTargetException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;

/**
 * A Spark application that runs the statements of one SQL file. It calls Spark by reflection, so
 * that one jar serves every release of Spark and of Scala.
 */
public final class RunSql {
  private RunSql() {}

  /** The argument is the file. */
  public static void main(String[] arguments) throws Throwable {
    String text = new String(Files.readAllBytes(Paths.get(arguments[0])), StandardCharsets.UTF_8);
    Object builder =
        Class.forName("org.apache.spark.sql.SparkSession").getMethod("builder").invoke(null);
    Object session = call(builder, "getOrCreate");
    try {
      for (String statement : Statements.of(text)) {
        Object rows = call(session, "sql", statement);
        // A command has run by now. A query runs only when its rows are asked for.
        if (!(Boolean) call(rows, "isLocal")) {
          call(call(call(call(rows, "write"), "format", "noop"), "mode", "overwrite"), "save");
        }
      }
    } finally {
      call(session, "stop");
    }
  }

  private static Object call(Object target, String method, String... texts) throws Throwable {
    Class<?>[] types = texts.length == 0 ? new Class<?>[0] : new Class<?>[] {String.class};
    try {
      return target.getClass().getMethod(method, types).invoke(target, (Object[]) texts);
    } catch (InvocationTargetException failure) {
      throw failure.getCause();
    }
  }
}
