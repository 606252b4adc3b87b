package bakeoff.driver;

import bakeoff.agent.Agent;
import bakeoff.jobs.Rehearsal;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.util.ReflectionUtils;
import org.apache.hadoop.util.VersionInfo;

/** What a cluster's first job tries, so that no fault waits until the input has been paid for. */
final class Trial {
  static final String DIRECTORY = "bakeoff.trial.directory";

  private static final String[][] CODECS = {
    {"deflate", "DefaultCodec"}, {"lz4", "Lz4Codec"}, {"snappy", "SnappyCodec"},
  };

  private Trial() {}

  static void requireLinked(File jar, String[] packages) throws IOException {
    Set<String> missing = Linkage.missing(jar, Trial.class.getClassLoader(), packages);
    if (!missing.isEmpty()) {
      throw new IOException("Hadoop " + VersionInfo.getVersion() + " lacks " + missing.size()
          + " of the classes and methods that bakeoff uses, such as " + missing.iterator().next());
    }
  }

  /** Fails unless this task has the agent, and the Java that the spec asks for. */
  static void requireSettings(TaskAttemptContext task) throws IOException {
    String agent = System.getProperty(Agent.STATE, "it is not attached; check that the cluster "
        + "does not declare mapreduce.map.java.opts or mapreduce.reduce.java.opts final");
    if (!agent.equals(Agent.READY)) {
      throw new IOException("the profiling agent does not work: " + agent);
    }
    String asked = task.getConfiguration().get(TaskJvm.HOME);
    if (asked != null && !TaskJvm.isRunningFrom(new File(asked))) {
      throw new IOException("the task runs on the Java in " + System.getProperty("java.home")
          + ", not on jvm.home, " + asked + "; the cluster's settings overrule the job's");
    }
  }

  static void rehearse(TaskAttemptContext task) throws IOException, InterruptedException {
    requireLinked(new File(TaskJvm.AGENT), Linkage.OF_TASKS);
    new Rehearsal(task, new Path(task.getConfiguration().get(DIRECTORY))).run();
  }

  /** What only some suites need and this worker lacks, each with the reason. */
  static Map<String, String> lacks(Configuration settings) {
    Map<String, Callable<?>> attempts = new TreeMap<>();
    for (String[] codec : CODECS) {
      attempts.put(codec[0], () -> compress(codec[1], settings));
    }
    attempts.put("python3", () -> new ProcessBuilder("python3", "--version").start().waitFor());
    Map<String, String> lacks = new TreeMap<>();
    attempts.forEach((name, attempt) -> {
      try {
        attempt.call();
      } catch (Exception | Error failure) {
        // Native libraries that cannot be loaded throw errors of their own kinds.
        lacks.put(name, failure.toString().replaceAll("\\s+", " "));
      }
    });
    return lacks;
  }

  private static Void compress(String name, Configuration settings) throws Exception {
    Class<?> type = settings.getClassByName("org.apache.hadoop.io.compress." + name);
    CompressionCodec codec = (CompressionCodec) ReflectionUtils.newInstance(type, settings);
    try (OutputStream out = codec.createOutputStream(new ByteArrayOutputStream())) {
      out.write(new byte[1], 0, 1);
    }
    return null;
  }
}
