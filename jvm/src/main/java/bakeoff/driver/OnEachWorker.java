package bakeoff.driver;

import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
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

/** Jobs with a task for each worker, whose output is replies. They need no SSH. */
public final class OnEachWorker {
  private static final String HOSTS = "bakeoff.hosts";
  private static final int MOST_HOSTS = 50;

  private OnEachWorker() {}

  static Job job(Configuration settings, Workers workers,
      Class<? extends Mapper<?, ?, ?, ?>> task, Path output) throws IOException {
    settings.setStrings(HOSTS, workers.atStart.stream().limit(MOST_HOSTS)
        .map(worker -> worker.getNodeId().getHost()).toArray(String[]::new));
    settings.set("mapreduce.output.textoutputformat.separator", " ");
    settings.setBoolean("mapreduce.job.ubertask.enable", false);
    Job job = Job.getInstance(settings);
    job.setJarByClass(task);
    job.setInputFormatClass(Hosts.class);
    job.setMapperClass(task);
    job.setNumReduceTasks(0);
    FileOutputFormat.setCompressOutput(job, false);
    FileOutputFormat.setOutputPath(job, output);
    return job;
  }

  /** The worker that runs this task. Several may share a host. */
  static String thisWorker() {
    return System.getenv("NM_HOST") + ":" + System.getenv("NM_PORT");
  }

  static void relay(Job job, PrintStream replies) throws IOException {
    Path parts = new Path(FileOutputFormat.getOutputPath(job), "part-*");
    FileSystem files = parts.getFileSystem(job.getConfiguration());
    for (FileStatus part : files.globStatus(parts)) {
      try (InputStream in = files.open(part.getPath())) {
        IOUtils.copyBytes(in, replies, job.getConfiguration(), false);
      }
    }
  }

  /** One split of nothing on each host, which draws a task there. */
  public static final class Hosts extends InputFormat<Object, Object> {
    @Override
    public List<InputSplit> getSplits(JobContext job) {
      List<InputSplit> splits = new ArrayList<>();
      for (String host : job.getConfiguration().getStrings(HOSTS)) {
        splits.add(new FileSplit(new Path("nothing"), 0, 0, new String[] {host}));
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
