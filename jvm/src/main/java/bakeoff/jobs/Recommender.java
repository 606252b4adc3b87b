package bakeoff.jobs;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.streaming.PipeMapRunner;
import org.apache.hadoop.streaming.PipeMapper;
import org.apache.hadoop.streaming.PipeReducer;

/** The round of the movie recommender that {@code bakeoff.round} names, as a Streaming job. */
final class Recommender {
  private static final String SCRIPT = "bakeoff/recommender/recommender.py";

  private Recommender() {}

  static Job create(Configuration request) throws IOException {
    JobConf job = new JobConf(request, Recommender.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(Text.class);
    job.setMapRunnerClass(PipeMapRunner.class);
    job.setMapperClass(PipeMapper.class);
    job.setReducerClass(PipeReducer.class);
    // Each map reads one whole file, as in every other job.
    job.setLong(FileInputFormat.SPLIT_MINSIZE, Long.MAX_VALUE);
    // YARN unpacks this much of the jar into each task's directory, under the jar's own name.
    job.set(MRJobConfig.JAR_UNPACK_PATTERN, SCRIPT);
    for (String side : new String[] {"map", "reduce"}) {
      String script = MRJobConfig.JOB_JAR + "/" + SCRIPT;
      job.set("stream." + side + ".streamprocessor",
          String.join(" ", "python3", script, request.get("bakeoff.round"), side));
    }
    job.set("stream.addenvironment", "");
    return Job.getInstance(job);
  }
}
