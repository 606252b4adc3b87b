package bakeoff.jobs;

import bakeoff.applications.Applications;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.lib.output.TextOutputFormat;

/** Builds the job that a request's {@code bakeoff.job} property names. */
public final class Jobs {
  private Jobs() {}

  public static Job create(Configuration request) throws IOException {
    String kind = request.get("bakeoff.job", "");
    if ("recommender".equals(kind)) {
      return Recommender.create(request);
    }
    if ("streaming".equals(kind)) {
      return Streaming.ofUser(request);
    }
    Job job = Job.getInstance(request);
    job.setJarByClass(Jobs.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(Text.class);
    job.setOutputFormatClass(Records.Output.class);
    job.setInputFormatClass(WholeFiles.OfRecords.class);
    switch (kind) {
      case "generate":
        Generate.configure(job);
        break;
      case "microbenchmark":
        job.setMapperClass(Microbenchmark.MapSide.class);
        job.setReducerClass(Microbenchmark.ReduceSide.class);
        break;
      case "sort":
        // The framework does the sorting; the default mapper and reducer pass records on.
        break;
      case "variation":
        useLines(job);
        Variation.configure(job);
        break;
      default:
        useLines(job);
        Applications.configure(kind, job);
    }
    return job;
  }

  private static void useLines(Job job) {
    job.setInputFormatClass(WholeFiles.OfLines.class);
    job.setOutputFormatClass(TextOutputFormat.class);
  }
}
