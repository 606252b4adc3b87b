package bakeoff.driver;

import bakeoff.agent.CpuTicks;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.jobhistory.JobHistoryParser;
import org.apache.hadoop.mapreduce.v2.jobhistory.JobHistoryUtils;

/** Fetches a finished job's history from the cluster. */
final class Histories {
  private static final int POLL_MS = 100;
  private static final int WAIT_MS = 60_000;

  private Histories() {}

  /** Copies the history and, without its secrets, the configuration. Returns the history. */
  static File harvest(Job job, Configuration cluster, File directory)
      throws IOException, InterruptedException {
    // A cluster that declares the place final overrules the job.
    String[] places = {
      JobHistoryUtils.getHistoryIntermediateDoneDirForUser(job.getConfiguration()),
      JobHistoryUtils.getHistoryIntermediateDoneDirForUser(cluster),
    };
    for (int waited = 0; waited < WAIT_MS; waited += POLL_MS) {
      for (String place : places) {
        FileSystem files = new Path(place).getFileSystem(cluster);
        // The master renames the history last, so the configuration is there by then.
        FileStatus[] found = files.globStatus(new Path(place, job.getJobID() + "-*.jhist"));
        if (found != null && found.length > 0) {
          Path settings = new Path(place, job.getJobID() + "_conf.xml");
          copyRedacted(files, settings, cluster.getRaw("bakeoff.redact"), directory);
          return copy(files, found[0].getPath(), directory);
        }
      }
      Thread.sleep(POLL_MS);
    }
    throw new IOException("no history of " + job.getJobID() + " appeared in " + places[0]);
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

  /** The sum of what the agent counted on each task's host. */
  static CpuTicks ticksOfTasks(File history) throws IOException {
    FileSystem local = FileSystem.getLocal(new Configuration()).getRawFileSystem();
    Counters sums =
        new JobHistoryParser(local, new Path(history.toURI())).parse().getTotalCounters();
    return new CpuTicks(
        sums.findCounter("bakeoff", CpuTicks.ALL).getValue(),
        sums.findCounter("bakeoff", CpuTicks.STOLEN).getValue());
  }
}
