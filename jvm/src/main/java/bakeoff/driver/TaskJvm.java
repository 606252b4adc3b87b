package bakeoff.driver;

import java.io.File;
import java.io.IOException;
import java.util.StringJoiner;
import org.apache.hadoop.conf.Configuration;

/** Adds the spec's choice of Java and the agent to a cluster's own settings for a job's JVMs. */
final class TaskJvm {
  static final String AGENT = "bakeoff-agent.jar";
  static final String HOME = "bakeoff.java.home";
  static final String MASTER_OPTIONS = "bakeoff.master.java.opts";

  private TaskJvm() {}

  static void configure(Configuration job, boolean countsSteal) {
    String attached = " -javaagent:" + AGENT + (countsSteal ? "=steal" : "");
    String home = job.get(HOME);
    for (String side : new String[] {"map", "reduce"}) {
      String key = "mapreduce." + side + ".java.opts";
      String theirs = job.get(key, job.get("mapred.child.java.opts", ""));
      // A JVM takes the last of two options, so ours win over the cluster's.
      job.set(key, theirs + " " + job.get("bakeoff." + side + ".java.opts", "") + attached);
      if (home != null) {
        chooseJava(job, "mapreduce." + side + ".env", home);
      }
    }
    String master = "yarn.app.mapreduce.am.command-opts";
    job.set(master, job.get(master, "") + " " + job.get(MASTER_OPTIONS, ""));
    if (home != null && job.getRaw("mapreduce.admin.user.env") != null) {
      job.set("mapreduce.admin.user.env", withoutJava(job, "mapreduce.admin.user.env").toString());
    }
  }

  /** Uses the list of variables, since Hadoop 3.0 and 3.1 ignore a property for each variable. */
  private static void chooseJava(Configuration job, String key, String home) {
    String inForce = job.getRaw(key) == null ? "mapred.child.env" : key;
    job.set(key, withoutJava(job, inForce).add("JAVA_HOME=" + home).toString());
    job.unset(key + ".JAVA_HOME");
  }

  /** Hadoop would join two values of one variable with a colon. */
  private static StringJoiner withoutJava(Configuration job, String key) {
    StringJoiner others = new StringJoiner(",");
    for (String variable : (job.getRaw(key) == null ? "" : job.getRaw(key)).split(",")) {
      if (!variable.isEmpty() && !variable.trim().startsWith("JAVA_HOME=")) {
        others.add(variable);
      }
    }
    return others;
  }

  /** Java 8 runs from a directory below its JDK's. */
  static boolean isRunningFrom(File home) throws IOException {
    File launcher = new File(home, "bin/java").getCanonicalFile();
    File running = new File(System.getProperty("java.home")).getCanonicalFile();
    return running.toPath().startsWith(home.getCanonicalFile().toPath())
        || running.toPath().startsWith(launcher.getParentFile().getParentFile().toPath());
  }
}
