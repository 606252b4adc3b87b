package bakeoff.driver;

import java.io.IOException;
import java.io.PrintStream;
import java.util.Locale;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.util.VersionInfo;
import org.apache.hadoop.yarn.api.records.Resource;

/** A job whose tasks say what each worker is. */
public final class Survey extends Mapper<Object, Object, String, String> {
  static Job job(Configuration settings, Workers workers, Path output) throws IOException {
    settings.set(MRJobConfig.JOB_NAME, "bakeoff survey");
    return OnEachWorker.job(settings, workers, Survey.class, output);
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
    OnEachWorker.relay(job, replies);
    replies.println("hadoop " + VersionInfo.getVersion());
    replies.println("workers " + workers.atStart.size());
    replies.println("replication " + settings.getInt("dfs.replication", 3));
    replies.println("compression " + compression(settings));
    Resource smallest = workers.smallest();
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
}
