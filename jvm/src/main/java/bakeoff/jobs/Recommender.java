package bakeoff.jobs;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;

/** The round of the movie recommender that {@code bakeoff.round} names, as a Streaming job. */
final class Recommender {
  private static final String SCRIPT = "bakeoff/recommender/recommender.py";

  private Recommender() {}

  static Job create(Configuration request) throws IOException {
    String round = String.join(" ", "python3", MRJobConfig.JOB_JAR + "/" + SCRIPT,
        request.get("bakeoff.round"));
    JobConf job = Streaming.of(request, round + " map", null, round + " reduce");
    // Each map reads one whole file, as in every other job.
    job.setLong(FileInputFormat.SPLIT_MINSIZE, Long.MAX_VALUE);
    // YARN unpacks this much of the jar into each task's directory, under the jar's own name.
    job.set(MRJobConfig.JAR_UNPACK_PATTERN, SCRIPT);
    return Job.getInstance(job);
  }
}
