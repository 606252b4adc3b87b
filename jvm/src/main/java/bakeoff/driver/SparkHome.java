package bakeoff.driver;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.IOUtils;

/** A directory on this machine that holds Spark. */
final class SparkHome {
  static final String KEY = "bakeoff.spark.home";

  private static final Pattern CORE = Pattern.compile("spark-core_([0-9.]+)-(.+)\\.jar");
  private static final String ON_EMR = "/usr/lib/spark";

  final File directory;

  private final String scala;
  private final String version;

  private SparkHome(File directory, Matcher core) {
    this.directory = directory;
    scala = core.group(1);
    version = core.group(2);
  }

  static Optional<SparkHome> at(File directory) {
    String[] jars = new File(directory, "jars").list();
    return Arrays.stream(jars == null ? new String[0] : jars).map(CORE::matcher)
        .filter(Matcher::matches).findFirst().map(core -> new SparkHome(directory, core));
  }

  /** Replies with the Spark that the spec names, or else with the one that this login uses. */
  static void report(Configuration settings, PrintStream replies) throws IOException {
    for (File place : places(settings)) {
      Optional<SparkHome> home = at(place);
      if (home.isPresent()) {
        replies.println("spark_home " + place.getAbsolutePath());
        replies.println("spark " + home.get().version);
        return;
      }
    }
  }

  private static List<File> places(Configuration settings) throws IOException {
    List<File> places = new ArrayList<>();
    if (settings.get(KEY) != null) {
      places.add(new File(settings.get(KEY)));
      return places;
    }
    Optional.ofNullable(System.getenv("SPARK_HOME")).map(File::new).ifPresent(places::add);
    for (String entry : System.getenv().getOrDefault("PATH", "").split(File.pathSeparator)) {
      File program = new File(entry, "spark-submit");
      if (program.isFile()) {
        places.add(new File(program.getCanonicalFile().getParentFile(), "..").getCanonicalFile());
      }
    }
    places.add(new File(ON_EMR));
    return places;
  }

  /** The file in which the cluster's owner keeps the settings of every application. */
  File defaults() {
    return new File(directory, "conf/spark-defaults.conf");
  }

  /** Makes the process run {@code spark-submit} with these arguments. */
  void submit(ProcessBuilder process, List<String> arguments)
      throws IOException, InterruptedException {
    process.environment().put("SPARK_HOME", directory.getPath());
    process.environment().put("SPARK_CONF_DIR", defaults().getParent());
    File script = new File(directory, "bin/spark-submit");
    if (script.isFile()) {
      process.command("bash", script.getPath()).command().addAll(arguments);
      return;
    }
    // Maven's artifacts have no scripts, but they have the launcher that those scripts ask.
    process.environment().put("SPARK_SCALA_VERSION", scala);
    process.command(
        new File(process.environment().get("JAVA_HOME"), "bin/java").getPath(),
        "-cp", new File(directory, "jars/*").getPath(),
        "org.apache.spark.launcher.Main", "org.apache.spark.deploy.SparkSubmit");
    process.command().addAll(arguments);
    Process launcher = process.start();
    String said;
    try (InputStream output = launcher.getInputStream()) {
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      IOUtils.copyBytes(output, bytes, 4096);
      said = new String(bytes.toByteArray(), StandardCharsets.UTF_8);
    }
    if (launcher.waitFor() != 0) {
      throw new IOException("Spark " + version + " does not start: " + said);
    }
    // It prints a line, and then the words of the command. Each ends with a zero byte.
    process.command(said.substring(said.indexOf("\0\n") + 2).split("\0"));
  }
}
