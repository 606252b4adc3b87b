package bakeoff.driver;

import bakeoff.agent.CpuTicks;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.jobhistory.JobHistoryParser;
import org.apache.hadoop.mapreduce.jobhistory.JobHistoryParser.JobInfo;
import org.apache.hadoop.mapreduce.v2.jobhistory.JobHistoryUtils;

/** Fetches a finished job's history from the cluster. */
final class Histories {
  private static final int POLL_MS = 100;
  private static final int WAIT_MS = 60_000;

  private Histories() {}

  /** Copies the history and, without its secrets, the configuration. Returns the history. */
  static File harvest(Job job, Configuration cluster, File directory)
      throws IOException, InterruptedException {
    for (int waited = 0; waited < WAIT_MS; waited += POLL_MS) {
      Optional<Path> history = find(job, cluster);
      if (history.isPresent()) {
        FileSystem files = history.get().getFileSystem(cluster);
        // The master renames the history last, so the configuration is there by then.
        Path settings = new Path(history.get().getParent(), job.getJobID() + "_conf.xml");
        copyRedacted(files, settings, cluster.getRaw("bakeoff.redact"), directory);
        return copy(files, history.get(), directory);
      }
      Thread.sleep(POLL_MS);
    }
    throw new IOException("no history of " + job.getJobID() + " appeared in "
        + JobHistoryUtils.getHistoryIntermediateDoneDirForUser(job.getConfiguration()));
  }

  private static Optional<Path> find(Job job, Configuration cluster) throws IOException {
    // A cluster that declares the place final overrules the job.
    for (Configuration settings : new Configuration[] {job.getConfiguration(), cluster}) {
      Path place = new Path(JobHistoryUtils.getHistoryIntermediateDoneDirForUser(settings));
      FileStatus[] found =
          place.getFileSystem(cluster).globStatus(new Path(place, job.getJobID() + "-*.jhist"));
      if (found != null && found.length > 0) {
        return Optional.of(found[0].getPath());
      }
    }
    return Optional.empty();
  }

  /** Why a task of this failed job failed. YARN's own report says only which task it was. */
  static Optional<String> failureOfTask(Job job, Configuration cluster) throws IOException {
    Optional<Path> history = find(job, cluster);
    if (!history.isPresent()) {
      return Optional.empty();
    }
    JobInfo parsed =
        new JobHistoryParser(history.get().getFileSystem(cluster), history.get()).parse();
    return parsed.getAllTasks().values().stream()
        .filter(task -> "FAILED".equals(task.getTaskStatus()))
        .flatMap(task -> task.getAllTaskAttempts().values().stream())
        .filter(attempt -> "FAILED".equals(attempt.getTaskStatus()))
        .map(attempt -> attempt.getAttemptId() + " failed: " + attempt.getError())
        .findFirst();
  }

  static File copy(FileSystem files, Path source, File directory) throws IOException {
    File target = new File(directory, source.getName());
    try (InputStream in = files.open(source)) {
      Files.copy(in, target.toPath());
    }
    return target;
  }

  private static void copyRedacted(FileSystem files, Path source, String secrets, File directory)
      throws IOException {
    Configuration settings = new Configuration(false);
    try (InputStream in = files.open(source);
        OutputStream out = Files.newOutputStream(new File(directory, source.getName()).toPath())) {
      settings.addResource(in, "job.xml");
      Pattern secret = Pattern.compile(secrets == null ? "(?!)" : secrets);
      for (Map.Entry<String, String> setting : settings) {
        if (secret.matcher(setting.getKey() + "=" + setting.getValue()).find()) {
          settings.set(setting.getKey(), "REDACTED");
        }
      }
      settings.writeXml(out);
    }
  }

  /** Fails unless the agent's timings of maps and of reduces reached this history. */
  static void requirePhases(File history) throws IOException {
    Counters sums = counters(history);
    for (String phase : new String[] {"MAP_US", "SHUFFLE_US"}) {
      if (sums.findCounter("bakeoff", phase).getValue() == 0) {
        throw new IOException("the agent's timings did not reach the job's history; "
            + "check that mapreduce.job.counters.max is at least 120");
      }
    }
  }

  /** The sum of what the agent counted on each task's host. */
  static CpuTicks ticksOfTasks(File history) throws IOException {
    Counters sums = counters(history);
    return new CpuTicks(
        sums.findCounter("bakeoff", CpuTicks.ALL).getValue(),
        sums.findCounter("bakeoff", CpuTicks.STOLEN).getValue());
  }

  private static Counters counters(File history) throws IOException {
    FileSystem local = FileSystem.getLocal(new Configuration()).getRawFileSystem();
    return new JobHistoryParser(local, new Path(history.toURI())).parse().getTotalCounters();
  }
}
