package bakeoff.driver;

import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IOUtils;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.util.VersionInfo;
import org.apache.hadoop.yarn.api.records.NodeReport;
import org.apache.hadoop.yarn.api.records.Resource;

/** A job with a task for each worker, which says what that worker is. It needs no SSH. */
public final class Survey extends Mapper<Object, Object, String, String> {
  private static final String HOSTS = "bakeoff.survey.hosts";
  private static final int MOST_HOSTS = 50;

  static Job job(Configuration settings, Workers workers, Path output) throws IOException {
    settings.setStrings(HOSTS, workers.atStart.stream().limit(MOST_HOSTS)
        .map(worker -> worker.getNodeId().getHost()).toArray(String[]::new));
    settings.set("mapreduce.output.textoutputformat.separator", " ");
    settings.setBoolean("mapreduce.job.ubertask.enable", false);
    Job job = Job.getInstance(settings, "bakeoff survey");
    job.setJarByClass(Survey.class);
    job.setInputFormatClass(Hosts.class);
    job.setMapperClass(Survey.class);
    job.setNumReduceTasks(0);
    FileOutputFormat.setCompressOutput(job, false);
    FileOutputFormat.setOutputPath(job, output);
    return job;
  }

  @Override
  public void run(Context context) throws IOException, InterruptedException {
    String worker = System.getenv("NM_HOST") + ":" + System.getenv("NM_PORT");
    for (Map.Entry<String, String> fact : Machine.facts().entrySet()) {
      context.write("node " + worker + " " + fact.getKey(), fact.getValue());
    }
  }

  /** Replies with what the tasks wrote, and with the settings that jobs will really have. */
  static void report(Job job, Workers workers, PrintStream replies) throws IOException {
    Configuration settings = job.getConfiguration();
    Path parts = new Path(FileOutputFormat.getOutputPath(job), "part-*");
    FileSystem files = parts.getFileSystem(settings);
    for (FileStatus part : files.globStatus(parts)) {
      try (InputStream in = files.open(part.getPath())) {
        IOUtils.copyBytes(in, replies, settings, false);
      }
    }
    replies.println("hadoop " + VersionInfo.getVersion());
    replies.println("workers " + workers.atStart.size());
    replies.println("replication " + settings.getInt("dfs.replication", 3));
    replies.println("compression " + compression(settings));
    Resource smallest = workers.atStart.stream().map(NodeReport::getCapability).sorted()
        .findFirst().orElseThrow(IllegalStateException::new);
    replies.println("node_memory " + smallest.getMemorySize());
    if (settings.get("yarn.scheduler.capacity.resource-calculator", "").contains("Dominant")) {
      replies.println("node_vcores " + smallest.getVirtualCores());
    }
    replies.println("map_memory " + granted(settings, "mapreduce.map.memory.mb"));
    replies.println("reduce_memory " + granted(settings, "mapreduce.reduce.memory.mb"));
    replies.println("master_memory " + granted(settings, "yarn.app.mapreduce.am.resource.mb"));
  }

  private static String compression(Configuration settings) {
    String codec = settings.get("mapreduce.map.output.compress.codec", "DefaultCodec")
        .replaceAll(".*\\.|Codec$", "").toLowerCase(Locale.ROOT).replace("default", "deflate");
    return settings.getBoolean("mapreduce.map.output.compress", false) ? codec : "none";
  }

  /** YARN rounds a container up to a multiple of its smallest. */
  private static int granted(Configuration settings, String key) {
    int asked = settings.getInt(key, -1) > 0 ? settings.getInt(key, -1) : 1024;
    int step = Math.max(1, settings.getInt("yarn.scheduler.minimum-allocation-mb", 1024));
    return (asked + step - 1) / step * step;
  }

  /** One split of nothing on each host, which draws a task there. */
  public static final class Hosts extends InputFormat<Object, Object> {
    @Override
    public List<InputSplit> getSplits(JobContext job) {
      List<InputSplit> splits = new ArrayList<>();
      for (String host : job.getConfiguration().getStrings(HOSTS)) {
        splits.add(new FileSplit(new Path("survey"), 0, 0, new String[] {host}));
      }
      return splits;
    }

    @Override
    public RecordReader<Object, Object> createRecordReader(
        InputSplit split, TaskAttemptContext context) {
      return new NoRecords();
    }
  }

  private static final class NoRecords extends RecordReader<Object, Object> {
    @Override
    public void initialize(InputSplit split, TaskAttemptContext context) {}

    @Override
    public boolean nextKeyValue() {
      return false;
    }

    @Override
    public Object getCurrentKey() {
      return null;
    }

    @Override
    public Object getCurrentValue() {
      return null;
    }

    @Override
    public float getProgress() {
      return 1;
    }

    @Override
    public void close() {}
  }
}
