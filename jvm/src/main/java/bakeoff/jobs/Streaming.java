package bakeoff.jobs;

import java.io.IOException;
import java.net.URLEncoder;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.streaming.PipeCombiner;
import org.apache.hadoop.streaming.PipeMapRunner;
import org.apache.hadoop.streaming.PipeMapper;
import org.apache.hadoop.streaming.PipeReducer;

/** Jobs whose mapper, combiner and reducer are commands. */
final class Streaming {
  private Streaming() {}

  /** The commands are in the request, and their files in the directory {@code bakeoff.shipped}. */
  static Job ofUser(Configuration request) throws IOException {
    Job job = Job.getInstance(of(request, request.getRaw("bakeoff.mapper"),
        request.getRaw("bakeoff.combiner"), request.getRaw("bakeoff.reducer")));
    if (request.get("bakeoff.shipped") != null) {
      Path shipped = new Path(request.get("bakeoff.shipped"));
      for (FileStatus file : shipped.getFileSystem(request).listStatus(shipped)) {
        job.addCacheFile(file.getPath().toUri());
      }
    }
    return job;
  }

  /** The combiner and the reducer may be null. */
  static JobConf of(Configuration request, String mapper, String combiner, String reducer)
      throws IOException {
    JobConf job = new JobConf(request, Streaming.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(Text.class);
    job.setMapRunnerClass(PipeMapRunner.class);
    job.setMapperClass(PipeMapper.class);
    setCommand(job, "map", mapper);
    if (combiner != null) {
      job.setCombinerClass(PipeCombiner.class);
      setCommand(job, "combine", combiner);
    }
    if (reducer != null) {
      job.setReducerClass(PipeReducer.class);
      setCommand(job, "reduce", reducer);
    }
    job.set("stream.addenvironment", job.get("stream.addenvironment", ""));
    return job;
  }

  private static void setCommand(JobConf job, String side, String command) throws IOException {
    job.set("stream." + side + ".streamprocessor", URLEncoder.encode(command, "UTF-8"));
  }
}
