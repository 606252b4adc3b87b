package bakeoff.driver;

import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.util.RunJar;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.exceptions.YarnException;

/**
 * A user's program, run as {@code hadoop jar} would, but with a request's settings for the
 * cluster's own. It has a process to itself, since most end by {@code System.exit}.
 */
final class UserJar implements Closeable {
  private static final int POLL_MS = 200;
  private static final int PATIENCE_MS = 600_000;
  private static final int LOG_BYTES_SHOWN = 1500;
  /** Debuggers and monitors, which two processes cannot both start. */
  private static final String MAY_HOLD_A_PORT =
      "-(javaagent|agentlib|agentpath|Xrunjdwp|Dcom\\.sun\\.management\\.jmxremote).*";

  private final String tag = "bakeoff-" + UUID.randomUUID();
  private final File home = Files.createTempDirectory("bakeoff").toFile();
  private final File log = new File(home, "log");
  private final YarnClient yarn;
  private final Process process;

  UserJar(Configuration request, YarnClient yarn) throws IOException {
    this.yarn = yarn;
    Path stored = new Path(request.get("bakeoff.jar"));
    File jar = Histories.copy(stored.getFileSystem(request), stored, home);
    List<String> command = java();
    command.addAll(Arrays.asList(
        "-Djava.io.tmpdir=" + home,
        "-cp", writeSettings(request) + File.pathSeparator + System.getProperty("java.class.path"),
        RunJar.class.getName(), jar.getPath()));
    command.addAll(arguments(request));
    process = new ProcessBuilder(command).directory(home)
        .redirectErrorStream(true).redirectOutput(log).start();
    process.getOutputStream().close();
  }

  static List<String> arguments(Configuration request) {
    List<String> arguments = new ArrayList<>();
    for (int index = 0; index < request.getInt("bakeoff.arguments", 0); index++) {
      String argument = request.getRaw("bakeoff.argument." + index);
      arguments.add(withPaths(argument == null ? "" : argument, request));
    }
    return arguments;
  }

  static String withPaths(String text, Configuration request) {
    return text.replace("{input}", request.get(FileInputFormat.INPUT_DIR, ""))
        .replace("{output}", request.get(FileOutputFormat.OUTDIR));
  }

  /**
   * The command that started this JVM. Its options are what the cluster's {@code hadoop} made of
   * {@code HADOOP_OPTS}: the heap, native libraries, Kerberos and so on.
   */
  static List<String> java() {
    List<String> command = new ArrayList<>();
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.removeIf(option -> option.matches(MAY_HOLD_A_PORT));
    command.add(0, new File(System.getProperty("java.home"), "bin/java").getPath());
    return command;
  }

  private File writeSettings(Configuration request) throws IOException {
    Configuration settings = new Configuration(request);
    settings.unset(FileInputFormat.INPUT_DIR);
    settings.unset(FileOutputFormat.OUTDIR);
    settings.set(MRJobConfig.JOB_TAGS, settings.get(MRJobConfig.JOB_TAGS) + "," + tag);
    // The program must hear of the end from the master: no history server will know of the job.
    settings.setInt(Job.COMPLETION_POLL_INTERVAL_KEY, POLL_MS);
    return SiteFiles.write(settings, home);
  }

  private List<ApplicationReport> submitted() throws IOException, YarnException {
    return yarn.getApplications(null, null, Collections.singleton(tag));
  }

  ApplicationId awaitJob() throws IOException, InterruptedException, YarnException {
    for (int waited = 0; waited < PATIENCE_MS; waited += POLL_MS) {
      boolean ended = process.waitFor(POLL_MS, TimeUnit.MILLISECONDS);
      List<ApplicationReport> found = submitted();
      if (!found.isEmpty()) {
        return found.get(0).getApplicationId();
      }
      if (ended) {
        break;
      }
    }
    String said = new String(Files.readAllBytes(log.toPath()), StandardCharsets.UTF_8);
    said = said.replaceAll("(?m)^(\tat |log4j:).*\\R?", "");
    throw new IOException("the jar submitted no job; it said: "
        + said.substring(Math.max(0, said.length() - LOG_BYTES_SHOWN)));
  }

  /** Fails if the program goes on to another job. */
  void awaitEnd() throws IOException, InterruptedException, YarnException {
    boolean ended = false;
    for (int waited = 0; !ended && waited < PATIENCE_MS; waited += POLL_MS) {
      ended = process.waitFor(POLL_MS, TimeUnit.MILLISECONDS);
      if (submitted().size() > 1) {
        process.destroyForcibly().waitFor();
        for (ApplicationReport application : submitted()) {
          yarn.killApplication(application.getApplicationId());
        }
        throw new IOException("the jar submits several jobs; name a class that submits one");
      }
    }
  }

  @Override
  public void close() {
    process.destroyForcibly();
    FileUtil.fullyDelete(home);
  }
}
