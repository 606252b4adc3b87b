package bakeoff.jobs;

import java.io.IOException;
import java.util.Locale;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.TaskAttemptContext;

/** A benchmark on lines of text, with a chosen kernel and size of record, and maybe a combiner. */
public final class Variation {
  private static final String COMBINER = "bakeoff.combiner";

  private Variation() {}

  static void configure(Job job) {
    job.setMapperClass(MapSide.class);
    job.setReducerClass(ReduceSide.class);
    if (job.getConfiguration().getBoolean(COMBINER, false)) {
      job.setCombinerClass(KeepFirst.class);
    }
  }

  private static final class Passes extends Load {
    private final Kernel kernel;
    private final int passes;

    Passes(TaskAttemptContext context, String side) {
      super(context, side);
      Configuration settings = context.getConfiguration();
      kernel = Kernel.valueOf(settings.get("bakeoff.kernel").toUpperCase(Locale.ROOT));
      passes = settings.getInt("bakeoff.passes", 1);
    }

    @Override
    int consume(Text record) {
      for (int pass = 0; pass < passes; pass++) {
        checksum = kernel.pass(record.getBytes(), record.getLength(), checksum);
      }
      return quota.next();
    }
  }

  /** Cuts records out of each line, one beginning at each word. */
  public static final class MapSide extends Mapper<LongWritable, Text, Text, Text> {
    private static final int KEY_BYTES = 10;
    /** Each of key and value is stored with its length. */
    private static final int LENGTH_BYTES = 2;

    private final Text key = new Text();
    private final Text value = new Text();
    private Load load;
    private int payload;
    private boolean keysRepeat;

    @Override
    protected void setup(Context context) {
      load = new Passes(context, "map");
      payload = context.getConfiguration().getInt("bakeoff.record-size", 100) - LENGTH_BYTES;
      keysRepeat = context.getConfiguration().getBoolean(COMBINER, false);
    }

    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      byte[] bytes = line.getBytes();
      int start = 0;
      for (int records = load.consume(line); records > 0; records--) {
        if (start + KEY_BYTES > line.getLength() || bytes[start] == ' ') {
          start = 0;
        }
        int end = start;
        while (bytes[end] != ' ') {
          end++;
        }
        // One word repeats often enough for a combiner; with the start of the next, it seldom does.
        key.set(bytes, start, Math.min(keysRepeat ? end - start : KEY_BYTES, payload));
        int rest = payload - key.getLength();
        value.set(bytes, Math.min(end, line.getLength() - rest), rest);
        context.write(key, value);
        start = end + 1;
      }
    }

    @Override
    protected void cleanup(Context context) {
      load.finish();
    }
  }

  public static final class KeepFirst extends Reducer<Text, Text, Text, Text> {
    @Override
    protected void reduce(Text key, Iterable<Text> values, Context context)
        throws IOException, InterruptedException {
      boolean first = true;
      for (Text value : values) {
        if (first) {
          context.write(key, value);
        }
        first = false;
      }
    }
  }

  public static final class ReduceSide extends Load.Reducing {
    @Override
    Load load(TaskAttemptContext context) {
      return new Passes(context, "reduce");
    }
  }
}
